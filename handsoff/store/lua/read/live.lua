-- Whether anyone in the workspace has a live leg, or an offer has a time to expire at.
-- In: start.
local PAGE = 200

local ids = redis.call('ZRANGE', key.deadlines, call.start, call.start + PAGE - 1)
for _, id in ipairs(ids) do
  local work = load(id)
  if work.carrier or work.offer_expires_at then return reply({count = 1}) end
end
return reply({next = #ids == PAGE and call.start + PAGE or nil})
