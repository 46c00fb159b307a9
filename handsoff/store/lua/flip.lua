-- Puts the work in a handle's court and ends the leg, in one step. Needs no baton.
-- In: ref, to, reason; phase; take (whoever has it).
-- Events: flip, flag.
return transition_on_work(function(work)
  local why = why_not_carrier(work)
  if why == 'closed' or (why and not in_my_court(work) and not call.take) then return refuse(work, why) end
  if not may_turn_to(work, call.to) then return refuse(work, 'not_participant', call.to) end

  local tell_loser = why and not in_my_court(work) and loser_of(work)
  work.phase = call.phase or work.phase
  local event = {reason = call.reason, phase = call.phase, ended = end_leg(work, 'flipped')}
  local outcome, entry = put_in_court(work, 'flip', call.to, event, {rev = work.rev})
  if tell_loser then tell_loser(entry) end
  return outcome
end)
