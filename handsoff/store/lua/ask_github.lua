-- Asks the worker to refresh some GitHub anchors. An ask that is open is not made again.
-- In: anchors, life_ms.
local ASKS_KEPT = 200

if not meta.format then return reply({}) end
local new = {}
for _, anchor in ipairs(call.anchors) do
  if redis.call('SET', key.github_asked(anchor), 1, 'NX', 'PX', call.life_ms) then new[#new + 1] = anchor end
end
if new[1] then
  redis.call('XADD', key.github_asks, 'MAXLEN', ASKS_KEPT, '*', 'anchors', table.concat(new, ' '))
  call_worker_if_none()
end
return reply({count = #new})
