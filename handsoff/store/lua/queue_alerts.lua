-- Queues events for a webhook and moves its cursor, in one step. What is behind the cursor was
-- queued before, so any number of workers may read the same events.
-- In: webhook, reader, cursor; alerts (each an id and an event, oldest first); life_ms.
local LONGEST_QUEUE = 10000

local reached = redis.call('HGET', key.cursors, call.reader) or '0-0'
if not meta.format or not is_before(reached, call.cursor) then return reply({}) end
local queue = key.deliveries(call.webhook)
for _, alert in ipairs(call.alerts or {}) do
  if is_before(reached, alert.id) then
    write('XADD', queue, 'MAXLEN', LONGEST_QUEUE, '*', 'event', alert.event)
  end
end
if call.alerts then write('PEXPIRE', queue, call.life_ms) end
write('HSET', key.cursors, call.reader, call.cursor)
flush()
return reply({})
