-- One step of writing a stream afresh, without the entries of the works that are being purged.
-- XDEL would not do: it only marks an entry, whose bytes stay in memory and in every snapshot.
-- Each step copies a page, and the last puts the copy in the stream's place.
-- In: stream (of events, notices or alerts).
local PAGE = 300

local purged_at = {}
for _, id in ipairs(redis.call('SMEMBERS', key.purging)) do
  purged_at[id] = redis.call('HGET', key.purged, id)
end

-- The name may be in use again already, by a work whose entries must stay.
local function must_go(entry)
  local event = cjson.decode(entry[2][2])
  local id = event.ref:lower()
  return purged_at[id] and event.act ~= 'purge'
    and (is_before(event.id or entry[1], purged_at[id]) or redis.call('EXISTS', key.work(id)) == 0)
end

local function has_been_trimmed(stream)
  local info = redis.call('XINFO', 'STREAM', stream)
  for n = 1, #info, 2 do
    if info[n] == 'entries-added' then return info[n + 1] > redis.call('XLEN', stream) end
  end
end

local stream, copy = call.stream, key.copy(call.stream:sub(#PREFIX + 1))
local oldest = redis.call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
local copied = redis.call('HGET', key.copies, copy)
-- Afresh too if the stream's start has overtaken the copy, which would have a gap.
if not (copied and oldest) or is_before(copied, oldest[1]) then
  copied = '0-0'
  redis.call('UNLINK', copy)
  -- The copy will not know what was trimmed, and watchers must.
  if stream == key.events and oldest and has_been_trimmed(stream) then
    redis.call('HSET', key.meta, 'trimmed_before', oldest[1])
  end
end

local page = redis.call('XRANGE', stream, '(' .. copied, '+', 'COUNT', PAGE)
for _, entry in ipairs(page) do
  if not must_go(entry) then redis.call('XADD', copy, entry[1], unpack(entry[2])) end
end
if #page == PAGE then
  redis.call('HSET', key.copies, copy, page[PAGE][1])
  return reply({again = true})
end

local life = redis.call('PTTL', stream)
redis.call('HDEL', key.copies, copy)
redis.call('UNLINK', stream)
if redis.call('EXISTS', copy) == 1 then redis.call('RENAME', copy, stream) end
if life > 0 then redis.call('PEXPIRE', stream, life) end
return reply({})
