-- Turns down an offer to the caller's handle.
-- In: ref, reason.
-- Events: decline, drop.
return transition_on_work(function(work)
  if work.state ~= 'offered' then return refuse(work, 'no_offer') end
  if work.offered_to ~= call.handle then return refuse(work, 'offered_elsewhere') end

  return_offer(work, 'decline', {reason = call.reason})
end)
