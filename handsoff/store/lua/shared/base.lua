-- What every script starts with: its arguments, one reading of the clock, and a queue of writes.

-- `call` names the caller (handle, session, terminal), the request id and the script's arguments.
local call = cjson.decode(ARGV[1])
-- A baton passes through as opaque JSON, since cjson would mangle it.
local BODY = ARGV[2]

local SECOND, MINUTE, HOUR, DAY = 1000, 60000, 3600000, 86400000

local meta = {}
do
  local stored = redis.call('HMGET', key.meta, 'format', 'clock_offset', 'gap_at', 'worker_until')
  meta.format = tonumber(stored[1])
  meta.clock_offset = tonumber(stored[2]) or 0 -- only tests and the demo move it
  meta.gap_at = tonumber(stored[3]) or 0
  meta.worker_until = tonumber(stored[4]) or 0
end

if meta.format and meta.format > FORMAT then
  return '{"outcome":{"refused":"newer_format","detail":"' .. meta.format .. '"}}'
end

local clock = redis.call('TIME')
local NOW = clock[1] * 1000 + math.floor(clock[2] / 1000) + meta.clock_offset

-- Redis cannot roll a script back, so writes wait here until every check has passed. A script
-- that only reads never flushes them, and so sees the settled state without storing it.
local queued = {}

local function write(...)
  queued[#queued + 1] = {...}
end

local function flush()
  for _, command in ipairs(queued) do redis.call(unpack(command)) end
  queued = {}
end

local function set_meta(field, value)
  meta[field] = value
  write('HSET', key.meta, field, value)
end

local function ensure_workspace()
  if not meta.format then set_meta('format', FORMAT) end
end

local function contains(list, value)
  for _, item in ipairs(list or {}) do
    if item == value then return true end
  end
  return false
end

-- Lists in a record are nil when empty: cjson would store an empty one as an object.
local function without(list, value)
  local rest = {}
  for _, item in ipairs(list or {}) do
    if item ~= value then rest[#rest + 1] = item end
  end
  return rest[1] and rest or nil
end

local function with(list, value)
  local more = without(list, value) or {}
  more[#more + 1] = value
  return more
end

local function json_list(items)
  return '[' .. table.concat(items, ',') .. ']'
end

local function last_id(stream)
  local newest = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
  return newest and newest[1] or '0-0'
end

-- Of two stream ids.
local function is_before(a, b)
  local a_ms, a_seq = a:match('(%d+)-(%d+)')
  local b_ms, b_seq = b:match('(%d+)-(%d+)')
  if a_ms == b_ms then return tonumber(a_seq) < tonumber(b_seq) end
  return tonumber(a_ms) < tonumber(b_ms)
end
