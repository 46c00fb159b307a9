-- Stores the carrier's baton as the next revision.
-- In: ref, baton, written_at; if_rev, writer; pending (sent late); will_retry (on a conflict).
-- Events: save, or refusal and late_save.
local EVENTS_SEARCHED = 500

-- A pending write may be older than any stored reply, but the history remembers its request.
local function already_applied(work)
  local needle = '"request":"' .. call.request .. '"'
  for _, json in ipairs(redis.call('LRANGE', key.history(work.id), -EVENTS_SEARCHED, -1)) do
    if json:find(needle, 1, true) then
      local event = cjson.decode(json)
      return {rev = event.rev, leg = event.leg, refused = event.code, late = event.late}
    end
  end
end

return transition_on_work(function(work)
  local earlier = call.pending and already_applied(work)
  if earlier then return earlier end
  local why = why_not_carrier(work)
  if why then return refuse(work, why) end
  -- Both times are from clients' clocks, and nearly always the same client's.
  if call.pending and (work.written_at or 0) > call.written_at then return refuse(work, 'overtaken') end
  if is_stale(work) then
    return call.will_retry and {refused = 'stale', again = true} or refuse(work, 'stale')
  end

  -- A pending write is no sign of life: whoever comes to rescue the work may be sending it.
  local resumed = not call.pending and carry_on(work, true) or nil
  save_revision(work)
  return {rev = work.rev, leg = work.leg, resumed = resumed, has_notices = has_notices() or nil}
end)
