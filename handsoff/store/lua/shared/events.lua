-- Events: each goes to the workspace's stream and to the work's own history.

local STREAM_LENGTH = 100000
local NOTICES_KEPT = 200
local NOTICE_LIFE = 14 * DAY

local FOR_THE_CATCHER = {
  refusal = true, late_save = true, note = true, flag = true, decline = true, expire = true,
  verify = true,
}

-- Per work, the events that are not yet stored.
local unpublished = {}

local function wake(stream)
  write('XADD', stream, 'MAXLEN', 8, '*', 'at', NOW)
end

local function emit(work, act, event)
  event.act, event.at, event.ref, event.by = act, NOW, work.ref, event.by or call.handle
  if FOR_THE_CATCHER[act] then work.attention = (work.attention or 0) + 1 end
  local entry = {event = event, told = {}}
  unpublished[work] = unpublished[work] or {}
  table.insert(unpublished[work], entry)
  return entry
end

-- Leaves an emitted event as a notice for a handle, or for one session of it, and wakes the handle.
-- With a `ticket`, the notice is void once the work has changed state again.
local function tell(entry, handle, session, ticket)
  local stream = session and key.carrier_notices(handle, session) or key.handle_notices(handle)
  table.insert(entry.told, {stream = stream, ticket = ticket or 0})
  wake(key.inbox(handle))
end

local function with_id(id, json)
  return '{"id":"' .. id .. '",' .. json:sub(2)
end

local function announce(event)
  local json = cjson.encode(event)
  return with_id(redis.call('XADD', key.events, 'MAXLEN', '~', STREAM_LENGTH, '*', 'event', json), json)
end

local function leave_notice(stream, json, id, ticket)
  redis.call('XADD', stream, 'MAXLEN', NOTICES_KEPT, '*', 'event', json, 'work', id, 'ticket', ticket)
  redis.call('PEXPIRE', stream, NOTICE_LIFE)
  -- Listed for export and purge, since a workspace's user may not SCAN.
  redis.call('ZREMRANGEBYSCORE', key.boxes, '-inf', NOW)
  redis.call('ZADD', key.boxes, NOW + NOTICE_LIFE, stream)
end

local function publish(work)
  for _, entry in ipairs(unpublished[work] or {}) do
    entry.event.state = work.state
    local json = announce(entry.event)
    redis.call('RPUSH', key.history(work.id), json)
    if FOR_THE_CATCHER[entry.event.act] then redis.call('RPUSH', key.attention(work.id), json) end
    for _, to in ipairs(entry.told) do leave_notice(to.stream, json, work.id, to.ticket) end
  end
  unpublished[work] = nil
end
