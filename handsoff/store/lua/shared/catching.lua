-- Starting a leg on work that exists, and finding the work to start it on.

local VIA = {dropped = 'drop', ready = 'pool'}
local ATTENTION_SHOWN = 200

-- What a catch changes, and so what undoing it puts back.
local UNDONE = {
  'state', 'since', 'ticket', 'overdue', 'grace_until', 'lost', 'flagged', 'from_pool', 'briefed',
  'briefed_before', 'carrier', 'last_carrier', 'session', 'terminal', 'superseded', 'token', 'leg',
  'via', 'previous', 'lease_ms', 'lease_expires_at', 'heard_at', 'end_reason', 'resumable',
  'offered_to', 'offered_by', 'offer_kind', 'offer_reason', 'offer_session', 'offer_terminal',
  'offer_expires_at', 'reserved_for', 'handover', 'lapsed_in_gap', 'graced_until', 'drops',
  'drop_reason', 'handed_back', 'returned', 'unsaved',
}

local function brief_of(work)
  return {brief = true, rev = work.rev, leg = work.leg, token = work.token,
    first = work.briefed_before or 0, last = work.attention or 0}
end

-- A new brief has the events since the last one. If that one's reader was cut off before it saved
-- anything, it has that one's too. Returns the caller's notices that this makes needless.
local function next_brief(work, cut_off)
  if not (cut_off and work.unsaved) then work.briefed_before = work.briefed end
  work.briefed, work.unsaved = work.attention, true
  return clear_notices(work, math.max(work.briefed_before or 0, (work.attention or 0) - ATTENTION_SHOWN))
end

local function catch(work, act, taking)
  local before = {}
  for _, field in ipairs(UNDONE) do before[field] = work[field] end
  local via = taking and 'take' or work.offer_kind or VIA[work.state]
  local tell_loser = taking and loser_of(work)
  work.previous = work.carrier or work.offered_by or work.last_carrier
  work.handover = taking and call.reason or work.offer_reason
    or (work.state == 'dropped' and work.drop_reason)
    or (work.state == 'ready' and work.release_reason) or nil
  local event = {via = via, previous = work.previous, rev = work.rev, session = call.session,
    reason = taking and call.reason or nil, waited_ms = work.state ~= 'held' and NOW - work.since or nil}
  local cut_off = work.state == 'held' or (work.state == 'dropped' and (work.resumable or work.flagged))
  local cleared = next_brief(work, cut_off)
  event.ended = end_leg(work, 'caught')
  -- Once it goes by turns, its baton may be long out of date, and it is no longer just anyone's.
  work.from_pool = work.offer_kind ~= 'flip' and (work.from_pool or via == 'pool') or nil
  if work.flagged ~= 'bouncing' then work.flagged = nil end
  clear_offer(work)
  start_leg(work, via)
  event.leg = work.leg
  local entry = emit(work, act, event)
  if tell_loser then tell_loser(entry) end
  local outcome = brief_of(work)
  outcome.before = before
  return outcome, cleared
end

local function is_reserved(work)
  return work.reserved_for and work.reserved_for ~= call.session
end

-- The first work in a sorted set that `wanted` accepts.
local function first_in(set, wanted)
  local start = 0
  while true do
    local ids = redis.call('ZRANGE', set, start, start + 15)
    if not ids[1] then return nil end
    for _, id in ipairs(ids) do
      local work = load(id)
      if not wanted or wanted(work) then return work end
    end
    start = start + #ids
  end
end

local function next_offer(by_itself)
  return first_in(key.court(call.handle), function(work)
    return work.offered_to == call.handle and not is_reserved(work)
      and not (by_itself and (work.flagged or is_own_offer(work)))
  end)
end

local function next_in_pool()
  return first_in(call.label and key.labelled(call.label) or key.pool)
end
