-- Undoes a catch whose brief never reached its reader. Safe to send when the catch may not have run.
-- In: undoes (the catch's request id).
-- Events: undo.
return transition(function()
  local json = redis.call('GET', key.request(call.undoes))
  -- The catch may still be on its way; this is what it will find.
  write('SET', key.request(call.undoes), '{"refused":"undone"}', 'PX', REPLAY_LIFE)
  local caught = json and cjson.decode(json) or {}
  local work = caught.before and load(caught.id)
  local is_untouched = work and work.token == call.undoes and work.rev == caught.rev
    and (work.state == 'held' or (work.state == 'dropped' and work.resumable))
  if not is_untouched then return {again = true} end

  local ended, was_taken = work.carrier and work.leg, work.via == 'take'
  for _, field in ipairs(UNDONE) do work[field] = caught.before[field] end
  local entry = emit(work, 'undo', {ended = ended, leg = work.carrier and work.leg, to = work.carrier})
  -- Whoever was told that they lost the work must hear that they have not.
  if was_taken and work.carrier then tell(entry, work.carrier, work.session) end
  if was_taken and work.offered_to and work.offered_to ~= call.handle then tell(entry, work.offered_to) end
  settle(work)
  return {undone = true}, work
end)
