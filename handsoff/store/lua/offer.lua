-- Offers the work to a handle, saving a baton first if one is given. The giver's leg goes on.
-- In: ref, to; baton, if_rev, writer; expires_ms; reserve (the one session that may catch it).
-- Events: save, offer, flag.
return transition_on_work(function(work)
  local why = why_not_carrier(work) or (call.baton and is_stale(work) and 'stale')
  if why then return refuse(work, why) end
  if offer_gap(work) then return refuse(work, 'not_offerable', offer_gap(work)) end

  local resumed = carry_on(work, true)
  if call.baton then save_revision(work) end
  return put_in_court(work, 'offer', call.to, {}, {rev = work.rev, leg = work.leg, resumed = resumed})
end)
