-- The worker's round: settles what is due, and says when it will be back.
-- In: block_ms; expected_by.
-- Events: drop, end, expire, overdue, flag.
local PULSE_SLACK = 5 * SECOND

if not meta.format then return reply({refused = 'not_found'}) end
notice_sleep()
notice_restart()
-- Half a round's leeway, so that a busy workspace does not write a pulse on every round.
if meta.worker_until < NOW + call.block_ms + PULSE_SLACK / 2 then
  set_meta('worker_until', NOW + call.block_ms + PULSE_SLACK)
end
flush()
local deadline = settle_due() or math.huge
return reply({
  block_ms = math.max(0, math.min(call.block_ms, deadline - NOW)),
  cursors = {[key.timer] = last_id(key.timer)},
})
