-- Opens new work and starts the caller's leg; then, if asked, passes it on.
-- In: ref, title, lease_ms; baton; ready | to | turn; priority, labels, after, participants, phase, github.
-- Events: open; then release, offer or flip.
return transition(function()
  local id = call.ref:lower()
  local existing = load(id)
  if existing then return refuse(existing, 'exists'), existing end

  local work = {id = id, ref = call.ref, title = call.title, rev = 0, opened_at = NOW,
    opened_by = call.handle, priority = call.priority, labels = call.labels,
    participants = call.participants, phase = call.phase, github = call.github}
  if call.to and offer_gap(work) then return refuse(nil, 'not_offerable', offer_gap(work)) end
  if call.turn and not may_turn_to(work, call.turn) then
    return refuse(nil, 'not_participant', call.turn)
  end
  local prerequisites = {}
  for n, ref in ipairs(call.after or {}) do
    if ref:lower() == id then return refuse(nil, 'cycle', call.ref .. ' after ' .. call.ref) end
    prerequisites[n] = load(ref:lower())
    if not prerequisites[n] then return refuse(nil, 'no_prerequisite', ref) end
  end

  ensure_workspace()
  work.number = next_number('works')
  write('ZADD', key.all, work.number, id)
  for _, prerequisite in ipairs(prerequisites) do add_prerequisite(work, prerequisite) end
  start_leg(work, 'open')
  if call.baton then add_revision(work) end
  emit(work, 'open', {title = work.title, rev = work.rev, leg = work.leg, via = 'open',
    session = call.session, phase = work.phase})
  return pass_on(work, {rev = work.rev, leg = work.leg, token = work.token}), work
end)
