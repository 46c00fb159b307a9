-- Opens closed work again and starts the caller's leg; then, if asked, passes it on.
-- In: ref, lease_ms; ready | turn; phase; reason.
-- Events: reopen; then release or flip.
return transition_on_work(function(work)
  if work.state ~= 'closed' then return refuse(work, 'not_closed') end
  if call.turn and not may_turn_to(work, call.turn) then
    return refuse(work, 'not_participant', call.turn)
  end

  work.status, work.evidence, work.phase = nil, nil, call.phase or work.phase
  work.previous, work.handover = work.last_carrier, call.reason
  work.message, work.message_by = call.reason, call.reason and call.handle
  write('HDEL', words_key(work), work.id)
  start_leg(work, 'reopen')
  emit(work, 'reopen', {leg = work.leg, via = 'reopen', session = call.session, phase = call.phase,
    reason = call.reason})
  local outcome = pass_on(work, {shows_baton = true, rev = work.rev, leg = work.leg, token = work.token})
  if work.state == 'held' then
    next_brief(work)
    outcome = brief_of(work)
  end
  commit(work)
  update_dependents(work)
  return outcome
end)
