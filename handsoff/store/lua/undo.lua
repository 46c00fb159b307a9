-- Undoes a catch whose brief never reached its reader. Safe to send when the catch may not have run.
-- In: undoes (the catch's request id).
-- Events: undo.
return transition(function()
  local json = redis.call('GET', key.request(call.undoes))
  -- The catch may still be on its way; this is what it will find.
  write('SET', key.request(call.undoes), '{"refused":"undone"}', 'PX', REPLAY_LIFE)
  local caught = json and cjson.decode(json) or {}
  local work = caught.before and load(caught.id)
  if not work or work.token ~= call.undoes or work.state ~= 'held' or work.rev ~= caught.rev then
    return {again = true}
  end

  local ended = work.leg
  for _, field in ipairs(UNDONE) do work[field] = caught.before[field] end
  emit(work, 'undo', {ended = ended, leg = work.carrier and work.leg, to = work.carrier})
  settle(work)
  return {undone = true}, work
end)
