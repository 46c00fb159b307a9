-- Takes back an offer. Once the giver's leg is over, any session of its handle may.
-- In: ref.
-- Events: withdraw, drop.
return transition_on_work(function(work)
  if work.state ~= 'offered' then return refuse(work, 'no_offer') end
  local mine = owns_leg(work)
  if work.offered_by ~= call.handle or ((work.carrier or call.token) and not mine) then
    return refuse(work, 'not_giver')
  end

  if work.carrier then renew_lease(work, true) end
  -- The giver knows what it did; only a wait that it left running needs to hear.
  return_offer(work, 'withdraw', {}, not is_waiting(call.handle, call.session))
end)
