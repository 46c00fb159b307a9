-- Passing work on: to a handle's court, or to the pool.

-- With no new revision. A flip has its reason to say, so a review may take a round more.
local PASSES_TO_FLAG = {offer = 4, flip = 6}

local function clear_offer(work)
  work.offered_to, work.offered_by, work.offer_kind, work.offer_reason = nil, nil, nil, nil
  work.offer_session, work.offer_terminal, work.offer_expires_at = nil, nil, nil
  work.reserved_for = nil
end

local function stop_bouncing(work)
  work.passes, work.last_pass = nil, nil
  if work.flagged ~= 'bouncing' then return end
  work.flagged = nil
  -- It was in that court all along, but no waiter could have it.
  if work.offered_to then wake(key.inbox(work.offered_to)) end
end

-- Work that is passed on has stopped dropping.
local function moved_on(work)
  work.drops, work.drop_reason, work.releases, work.returned = nil, nil, nil, nil
  if work.flagged ~= 'bouncing' then work.flagged = nil end
end

local function count_pass(work, to)
  if work.last_pass ~= to .. ' ' .. call.handle then stop_bouncing(work) end
  work.passes, work.last_pass = (work.passes or 0) + 1, call.handle .. ' ' .. to
  if work.passes >= PASSES_TO_FLAG[work.offer_kind] then flag(work, 'bouncing') end
end

local function is_own_offer(work)
  return work.offer_session == call.session and work.offer_terminal == call.terminal
    and work.offered_by == call.handle
end

-- `kind` is 'offer' or 'flip'. Adds to the outcome what the giver should know of the receiver.
local function put_in_court(work, kind, to, event, outcome)
  clear_offer(work)
  moved_on(work)
  move(work, 'offered')
  work.offered_to, work.offered_by, work.offer_kind = to, call.handle, kind
  work.offer_session, work.offer_terminal = call.session, call.terminal
  work.offer_reason, work.reserved_for = event.reason, call.reserve
  -- A flip needs no baton, so its reason must outlast the leg that it starts.
  if event.reason then work.message, work.message_by = event.reason, call.handle end
  work.offer_expires_at = call.expires_ms and NOW + call.expires_ms
  event.to, event.rev = to, work.rev
  local entry = emit(work, kind, event)
  count_pass(work, to)
  describe_receiver(outcome, to)
  -- Its waiters are about to wake. Those that go on waiting say so again, and the one that
  -- returns is spared a write, and so a sync to disk, on its way out.
  if outcome.receiver_waiting then write('DEL', key.waiting(to)) end
  return outcome, entry
end

-- A declined, withdrawn or expired offer goes back to a live giver; with none, the work drops.
-- The giver is told either way: once its leg is over, in whichever session of its handle.
local function return_offer(work, act, event, quietly, at)
  event.to = work.offered_to
  local entry, giver = emit(work, act, event), work.offered_by
  -- Or two agents could offer and decline all night.
  if act == 'decline' then work.last_pass = event.to .. ' ' .. giver end
  clear_offer(work)
  if work.carrier then
    move(work, 'held', at)
    work.returned = work.ticket
  else
    local how = {decline = 'declined', withdraw = 'withdrawn', expire = 'expired'}
    drop(work, {by = event.by, reason = 'offer ' .. how[act]}, false, at)
    work.handed_back = true
  end
  if not quietly then tell(entry, giver, work.carrier and work.session, work.ticket) end
end

local function put_in_pool(work, event)
  event.ended = end_leg(work, 'released')
  clear_offer(work)
  stop_bouncing(work)
  moved_on(work)
  move(work, 'ready')
  work.release_reason = event.reason
  return emit(work, 'release', event)
end

local function in_my_court(work)
  return work.offered_to == call.handle and not call.token
end

local function may_turn_to(work, to)
  return not work.participants or contains(work.participants, to) or to == call.person
    or redis.call('SISMEMBER', key.people, to) == 1
end

-- Whoever loses work to an act that overrides them is told. Call it before the work changes.
local function loser_of(work)
  local mine = owns_leg(work) and work.terminal == call.terminal
  local carrier, session = not mine and work.carrier, work.session
  local receiver = work.offered_to ~= call.handle and work.offered_to
  return function(entry)
    if carrier then tell(entry, carrier, session) end
    if receiver then tell(entry, receiver) end
  end
end

-- Where newly opened or reopened work goes, if the caller is not to keep it.
local function pass_on(work, outcome)
  if call.ready then
    put_in_pool(work, {reason = call.reason})
  elseif call.to then
    put_in_court(work, 'offer', call.to, {}, outcome)
  elseif call.turn and call.turn ~= call.handle then
    put_in_court(work, 'flip', call.turn, {reason = call.reason, ended = end_leg(work, 'flipped')}, outcome)
  end
  return outcome
end
