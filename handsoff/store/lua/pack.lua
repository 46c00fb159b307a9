-- Swaps loose revisions for the pack that now holds them, unless another worker was first.
-- In: id, number (against a namesake opened after a purge), first, packed, count; the pack as BODY.
local work = load(call.id)
if work and work.number == call.number and call.packed + call.count < work.rev
  and work.rev - redis.call('HLEN', key.revisions(work.id)) == call.packed then
  local loose = {}
  for n = 1, call.count do loose[n] = call.packed + n end
  redis.call('HSET', key.packs(work.id), call.first, BODY)
  redis.call('HDEL', key.revisions(work.id), unpack(loose))
end
return '{}'
