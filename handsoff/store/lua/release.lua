-- Gives the work back to the pool.
-- In: ref; reason; take (whoever has it).
-- Events: release.
return transition_on_work(function(work)
  local why = why_not_carrier(work)
  if why == 'closed' or (why and not call.take) then return refuse(work, why) end

  local tell_loser = why and loser_of(work)
  local entry = put_in_pool(work, {reason = call.reason})
  if tell_loser then tell_loser(entry) end
end)
