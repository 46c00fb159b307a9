-- Marks the caller as waiting, whatever lies in its court already, and says where to block.
-- In: waiter; block_ms.
local PRESENCE_SLACK = 2 * SECOND

local waiting, inbox = key.waiting(call.handle), key.inbox(call.handle)
-- An idle agent is no reason for a workspace to exist.
if meta.format then mark_seen() end
write('ZREMRANGEBYSCORE', waiting, '-inf', NOW)
write('ZADD', waiting, NOW + call.block_ms + PRESENCE_SLACK, call.waiter)
write('PEXPIRE', waiting, MINUTE)
flush()
return reply({cursors = {[inbox] = last_id(inbox)}})
