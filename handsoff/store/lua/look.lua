-- A waiter's look at the state: what is there for it, or else where to block and for how long.
-- In: drops; ready, label; catch, lease_ms; notices; block_ms (0: it will not wait); expected_by.
-- Events: catch or claim, and whatever was due.

-- A worker that is alive gets this long to settle a deadline before a waiter does.
local WORKER_SLACK = SECOND

local earlier = call.catch and replayed()
if earlier then return earlier end

notice_sleep()
flush()
local deadline = settle_due()
local work = next_offer(true) or first_in(key.lost(call.handle))
  or (call.drops and first_in(key.drops)) or (call.ready and next_in_pool())
local notices = call.notices and unread_notices() or {}

if work or notices[1] then
  stop_waiting(call.request)
  if work and call.catch then
    local outcome, cleared = catch(work, work.state == 'ready' and 'claim' or 'catch')
    return conclude(outcome, work, {notices = json_list(notices[1] and unread_notices(cleared) or {})})
  end
  flush()
  return reply({}, work or nil, {notices = json_list(notices)})
end

local streams = {key.inbox(call.handle)}
if call.drops then table.insert(streams, key.drop_wakes) end
if call.ready then table.insert(streams, key.pool_wakes) end
local slack = WORKER_SLACK
if meta.worker_until < NOW then
  slack = 0
  table.insert(streams, key.timer)
end
local cursors = {}
for _, stream in ipairs(streams) do cursors[stream] = last_id(stream) end
local block = math.min(call.block_ms, is_due(deadline) and 0 or (deadline or math.huge) - NOW + slack)

mark_seen()
if call.block_ms > 0 then mark_waiting(call.request, block) else stop_waiting(call.request) end
flush()
return reply({cursors = cursors, block_ms = block, unsettled = is_due(deadline) or nil})
