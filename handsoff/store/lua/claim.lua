-- Takes work from the pool: the named work, or the next by priority and then age. Never steals.
-- In: lease_ms; ref | label.
-- Events: claim.
local NOT_IN_POOL = {held = 'held', offered = 'offered_elsewhere', closed = 'closed', dropped = 'not_in_pool'}

if call.ref then
  return transition_on_work(function(work)
    local why = not (work.state == 'dropped' and work.from_pool) and NOT_IN_POOL[work.state]
    if in_my_court(work) then why = 'not_in_pool' end
    if why or work.blocked_by then return refuse(work, why or 'blocked') end
    return catch(work, 'claim')
  end)
end

return transition(function()
  if is_due(settle_due()) then return {refused = 'unsettled', again = true} end
  local work = next_in_pool()
  if not work then return {refused = 'pool_empty', again = true} end
  return catch(work, 'claim'), work
end)
