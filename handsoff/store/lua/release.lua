-- Gives the work back to the pool.
-- In: ref; reason; take (whoever has it).
-- Events: release, flag.

-- Or an agent that cannot do the work would claim and release it all night.
local RELEASES_TO_FLAG = 5

return transition_on_work(function(work)
  local why = why_not_carrier(work)
  if why == 'closed' or (why and not call.take) then return refuse(work, why) end

  local tell_loser = why and loser_of(work)
  local releases = not why and (work.releases or 0) + 1 or nil
  local entry = put_in_pool(work, {reason = call.reason})
  if tell_loser then tell_loser(entry) end
  work.releases = releases
  if (releases or 0) >= RELEASES_TO_FLAG then flag(work, 'unwanted') end
end)
