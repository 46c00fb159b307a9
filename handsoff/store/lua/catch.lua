-- Starts the caller's leg on the named work; with no name, on its oldest offer or the only drop.
-- In: lease_ms; ref; take, reason.
-- Events: catch.
local CHOICES_LISTED = 20

local function why_not_free(work)
  if work.state == 'held' then return 'held' end
  if work.state == 'offered' then
    if work.offered_to ~= call.handle then return 'offered_elsewhere' end
    if is_reserved(work) then return 'reserved' end
  end
  if work.state == 'ready' and work.blocked_by then return 'blocked' end
end

local function catch_named(work)
  if work.state == 'closed' then return refuse(work, 'closed') end
  -- Plain terminals share a session, so only a named one can know that the leg is its own.
  if work.state == 'held' and owns_leg(work) and not call.terminal and not call.take then
    if call.default_lease then call.lease_ms = nil end
    renew_lease(work, true)
    local outcome = brief_of(work)
    outcome.again = true
    return outcome
  end
  local why = why_not_free(work)
  if why and not call.take then return refuse(work, why) end
  local ours = call.handle == (work.carrier or work.offered_by) or call.handle == work.offered_to
  if why and not call.reason and not ours then return refuse(work, 'reason_needed') end
  return catch(work, 'catch', why ~= nil)
end

if call.ref then return transition_on_work(catch_named) end

return transition(function()
  if is_due(settle_due()) then return {refused = 'unsettled', again = true} end
  local dropped = redis.call('ZRANGE', key.dropped, 0, CHOICES_LISTED - 1)
  local work = next_offer() or (#dropped == 1 and load(dropped[1]))
  if work then return catch(work, 'catch'), work end
  local choices = {}
  for n, id in ipairs(dropped) do choices[n] = record_of(load(id)) end
  local outcome = {refused = dropped[1] and 'choose' or 'nothing_to_catch', again = true,
    count = redis.call('ZCARD', key.dropped)}
  return outcome, nil, {works = json_list(choices)}
end)
