-- Queues events for a webhook and moves its cursor, in one step. What is behind the cursor was
-- queued before, so any number of workers may read the same events.
-- In: webhook, reader, cursor; alerts (each an id and an event, oldest first); life_ms.
local LONGEST_QUEUE = 10000

local function is_after(id, other)
  local ms, count = id:match('(%d+)-(%d+)')
  local other_ms, other_count = other:match('(%d+)-(%d+)')
  if ms == other_ms then return tonumber(count) > tonumber(other_count) end
  return tonumber(ms) > tonumber(other_ms)
end

local reached = redis.call('HGET', key.cursors, call.reader) or '0-0'
if not meta.format or not is_after(call.cursor, reached) then return reply({}) end
local queue = key.deliveries(call.webhook)
for _, alert in ipairs(call.alerts or {}) do
  if is_after(alert.id, reached) then
    write('XADD', queue, 'MAXLEN', LONGEST_QUEUE, '*', 'event', alert.event)
  end
end
if call.alerts then write('PEXPIRE', queue, call.life_ms) end
write('HSET', key.cursors, call.reader, call.cursor)
flush()
return reply({})
