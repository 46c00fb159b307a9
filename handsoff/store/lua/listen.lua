-- Marks the caller as waiting, whatever lies in its court already, and says where to block.
-- In: waiter; block_ms.
local inbox = key.inbox(call.handle)
-- An idle agent is no reason for a workspace to exist.
if meta.format then mark_seen() end
mark_waiting(call.waiter, call.block_ms)
flush()
return reply({cursors = {[inbox] = last_id(inbox)}})
