-- Ends the carrier's leg. An open offer stays open; without one, the work drops.
-- In: ref, reason; how: 'exit' (the session may come back), 'crash' (it died), 'stall' (it gave up
-- without saying so, which a person should see); auto (a `with leg:` was left).
-- Events: end, drop, flag.
return transition_on_work(function(work)
  local why = why_not_carrier(work)
  if why then return refuse(work, why) end
  if call.auto and work.handed_back then return end

  carry_on(work, true)
  emit(work, 'end', {reason = call.reason, ended = end_leg(work, call.reason)})
  work.resumable = call.how == 'exit' or call.how == 'crash' or nil
  if work.state == 'held' then
    drop(work, {reason = call.reason}, call.how == 'crash')
    if call.how == 'stall' then flag(work, 'stalled') end
  elseif not (call.how or call.auto or call.reason == 'clean') then
    work.offer_reason = call.reason
  end
end)
