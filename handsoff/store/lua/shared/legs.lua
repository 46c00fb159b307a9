-- Legs and leases: who carries a work, and what happens when they stop.

local GRACE, UNWATCHED = 60 * SECOND, 2 * SECOND
local DROPS_TO_FLAG = 3
local TERMINALS_REMEMBERED = 16

local function next_number(counter)
  meta[counter] = meta[counter] or tonumber(redis.call('HGET', key.meta, counter)) or 0
  set_meta(counter, meta[counter] + 1)
  return meta[counter]
end

-- The ticket orders the queues: several works can enter one in the same millisecond.
local function move(work, state, at)
  work.state, work.since, work.ticket = state, at or NOW, next_number('tickets')
  work.overdue, work.grace_until, work.lost, work.lapsed_in_gap = nil, nil, nil, nil
  work.handed_back = nil
end

local function flag(work, cause, by)
  if work.flagged == cause then return end
  work.flagged = cause
  emit(work, 'flag', {reason = cause, by = by})
end

-- A gap is time in which carriers could not renew: the server restarted, or the machine slept.
local function notice_restart()
  if meta.run_id then return end
  local info = redis.pcall('INFO', 'server')
  meta.run_id = type(info) == 'string' and info:match('run_id:(%x+)') or ''
  local known = redis.call('HGET', key.meta, 'run_id')
  if meta.run_id == '' or meta.run_id == known then return end
  set_meta('run_id', meta.run_id)
  if known then set_meta('gap_at', NOW) end
end

-- A worker or waiter says when it meant to be back. If that is long past, it slept.
local function notice_sleep()
  if call.expected_by and NOW > call.expected_by then set_meta('gap_at', NOW) end
end

local function terminal_of(handle, terminal)
  return terminal and handle .. ' ' .. terminal
end

-- Whether the work's last leg, live or not, is the caller's.
local function owns_leg(work)
  if call.token then return work.token == call.token end
  return work.last_carrier == call.handle and work.session == call.session
    and not contains(work.superseded, terminal_of(call.handle, call.terminal))
end

local function renew_lease(work, heard)
  work.lease_ms = call.lease_ms or work.lease_ms
  work.lease_expires_at = NOW + work.lease_ms
  if heard then
    work.heard_at = NOW
    if work.state == 'held' then work.overdue = nil end
  end
end

local function number_leg(work, via)
  notice_restart()
  work.leg, work.via, work.carrier = next_number('legs'), via, work.last_carrier
  work.end_reason, work.resumable, work.graced_until = nil, nil, nil
  renew_lease(work, true)
end

-- The token fences a Leg. It is random, since a failover can issue a leg number twice.
local function start_leg(work, via)
  local loser = terminal_of(work.last_carrier, work.terminal)
  if loser then work.superseded = with(work.superseded, loser) end
  work.superseded = without(work.superseded, terminal_of(call.handle, call.terminal))
  if #(work.superseded or {}) > TERMINALS_REMEMBERED then table.remove(work.superseded, 1) end
  work.last_carrier, work.session, work.terminal = call.handle, call.session, call.terminal
  work.token, work.returned = call.request, nil
  move(work, 'held')
  number_leg(work, via)
end

-- Returns the number of the leg, if one was live.
local function end_leg(work, reason)
  work.resumable = nil
  if not work.carrier then return nil end
  work.carrier, work.lease_expires_at, work.end_reason = nil, nil, reason
  return work.leg
end

-- `lost` is a lapse or a crash, as against a drop on purpose.
local function drop(work, event, lost, at)
  move(work, 'dropped', at)
  if work.resumable and (work.graced_until or 0) > NOW then
    work.grace_until, work.lapsed_in_gap, event.grace = work.graced_until, true, true
  end
  work.lost, work.drops, work.drop_reason = lost or nil, (work.drops or 0) + 1, event.reason
  emit(work, 'drop', event)
  if work.drops >= DROPS_TO_FLAG then flag(work, 'drops', event.by) end
end

-- The first caller after a sleep may be new, with no plan to have overslept. It can tell only that
-- the worker fell silent during this lease, and that nobody was there when it ran out.
local function notice_silence(renewed_at, due)
  local pulse = meta.worker_until
  if renewed_at < pulse and pulse < NOW and meta.gap_at < pulse and NOW > due + UNWATCHED then
    set_meta('gap_at', NOW)
  end
end

local function lapse(work)
  local due, event = work.lease_expires_at, {by = work.carrier, reason = 'lease lapsed'}
  local renewed_at = due - work.lease_ms
  notice_restart()
  notice_silence(renewed_at, due)
  event.due, event.ended = due, end_leg(work, event.reason)
  work.resumable = true
  work.graced_until = meta.gap_at > renewed_at and meta.gap_at + GRACE or nil
  if work.state == 'offered' then emit(work, 'end', event) else drop(work, event, true, due) end
end

-- Why the caller may not write as the carrier, or nil.
local function why_not_carrier(work)
  if work.state == 'closed' then return 'closed' end
  if not owns_leg(work) then return 'not_carrier' end
  if not (work.carrier or work.resumable) then return 'leg_ended' end
end

-- A giver was told to stop. Nothing in the background keeps the work for it, even if it comes back.
local function was_passed_on(work)
  return work.state == 'offered' or work.handed_back
end

-- Every write by the carrier renews its lease, or resumes a lapsed leg that nobody took over.
local function carry_on(work, heard)
  if work.carrier then return renew_lease(work, heard) end
  if work.state == 'dropped' then
    move(work, 'held')
    work.drops = work.drops - 1
    if work.flagged == 'drops' then work.flagged = nil end
  end
  number_leg(work, 'resume')
  emit(work, 'resume', {by = work.carrier, leg = work.leg, via = 'resume'})
  return true
end
