-- Closes the work as done, merged or cancelled, and lets what waited for it into the pool.
-- Only its carrier or the handle whose court it is in can call it done, and only with evidence.
-- In: ref, status; evidence; reason; take (whoever has it).
-- Events: done or close; unblock on dependents.
return transition_on_work(function(work)
  local why = why_not_carrier(work)
  if why == 'closed' then return refuse(work, why) end
  if in_my_court(work) then why = nil end
  local someones = work.carrier or (work.offered_to and work.offered_by ~= call.handle)
  if why and (call.status == 'done' or call.token) then return refuse(work, why) end
  if why and someones and not call.take then return refuse(work, 'take_needed') end
  if call.status == 'done' and not (call.evidence or work.has_evidence) then
    local outcome = refuse(work, 'no_evidence')
    outcome.shows_baton = true
    return outcome
  end

  local tell_loser = why and loser_of(work)
  local entry = emit(work, call.status == 'done' and 'done' or 'close', {status = call.status,
    text = call.evidence, reason = call.reason, rev = work.rev, ended = end_leg(work, call.status)})
  if tell_loser then tell_loser(entry) end
  clear_offer(work)
  stop_bouncing(work)
  moved_on(work)
  move(work, 'closed')
  work.status, work.evidence = call.status, call.evidence
  store_words(work)
  if work.rev > 1 then write('SADD', key.packable, work.id) end
  commit(work)
  return {shows_baton = true, rev = work.rev, freed = update_dependents(work)}
end)
