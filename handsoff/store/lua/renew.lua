-- Renews the carrier's lease.
-- In: ref; lease_ms; auto (from a background renewer: no event, and not once the work is offered).
-- Events: renew.
return transition_on_work(function(work)
  local why = why_not_carrier(work)
  if why then return refuse(work, why) end
  if call.auto and was_passed_on(work) then return {leg = work.leg} end

  local resumed = carry_on(work, not call.auto)
  if not call.auto then emit(work, 'renew', {leg = work.leg}) end
  return {leg = work.leg, resumed = resumed}
end)
