-- Sends a note about a work, without moving it: to whoever has it, to a handle, or to all.
-- In: ref, text; to | all.
-- Events: note.
local RECENT = 14 * DAY

return transition_on_work(function(work)
  local to = call.to or (not call.all and (work.offered_to or work.carrier)) or nil
  local entry = emit(work, 'note', {text = call.text, to = to, all = call.all})
  if work.carrier and owns_leg(work) then renew_lease(work, true) end
  if call.all then
    local handles = without(redis.call('ZRANGE', key.handles, NOW - RECENT, '+inf', 'BYSCORE'), call.handle)
    for _, handle in ipairs(handles or {}) do tell(entry, handle) end
    return {count = #(handles or {})}
  end
  -- A giver or a lapsed carrier may yet carry on, with no brief to show it the note.
  local may_carry_on = (work.carrier or work.resumable) and work.last_carrier ~= to
  if may_carry_on and not call.to and not owns_leg(work) then tell(entry, work.last_carrier, work.session) end
  if not to then return {count = 0} end
  -- A note for whoever has the work is for that session, and not for a namesake.
  local session = (work.state == 'held' and to == work.carrier and work.session)
    or (to == work.offered_to and work.reserved_for) or nil
  tell(entry, to, session)
  return describe_receiver({count = 1, to = to}, to, session)
end)
