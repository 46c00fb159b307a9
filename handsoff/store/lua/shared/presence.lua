-- Who is about: when each handle was last seen, and whether it is waiting now.

-- A waiter counts as waiting for this long after it is due to look again.
local PRESENCE_SLACK = 2 * SECOND

local function mark_seen()
  ensure_workspace()
  write('ZADD', key.handles, NOW, call.handle)
  if call.person == call.handle then write('SADD', key.people, call.handle) end
end

local function waiter_name(waiter)
  return call.session .. ' ' .. waiter
end

local function mark_waiting(waiter, block_ms)
  local waiting = key.waiting(call.handle)
  write('ZREMRANGEBYSCORE', waiting, '-inf', NOW)
  write('ZADD', waiting, NOW + block_ms + PRESENCE_SLACK, waiter_name(waiter))
  write('PEXPIRE', waiting, MINUTE)
end

local function stop_waiting(waiter)
  write('ZREM', key.waiting(call.handle), waiter_name(waiter))
end

-- Whether the handle has a waiter; with a `session`, one of that session.
local function is_waiting(handle, session)
  for _, name in ipairs(redis.call('ZRANGE', key.waiting(handle), NOW, '+inf', 'BYSCORE')) do
    if not session or name:match('%S+') == session then return true end
  end
  return false
end

-- Adds to an outcome whether the handle is likely to hear of what was sent to it.
local function describe_receiver(outcome, handle, session)
  outcome.receiver_waiting = is_waiting(handle, session)
  outcome.receiver_seen_at = tonumber(redis.call('ZSCORE', key.handles, handle))
  return outcome
end
