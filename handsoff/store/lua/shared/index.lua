-- The sorted sets that a work belongs in follow from its record. Entering one wakes its waiters,
-- so no transition can move work without waking whoever waits for it.

local OFFER_OVERDUE, SILENCE_OVERDUE = 15 * MINUTE, 2 * HOUR
-- More than any ticket, so that priority outranks age.
local PRIORITY_STEP = 1e12
-- Whoever keeps time looks again within this (steps.py), and need not be woken for a later deadline.
local LONGEST_SLEEP = 12 * SECOND

local function overdue_at(work)
  if work.overdue then return nil end
  if work.state == 'offered' then return work.since + OFFER_OVERDUE end
  if work.state == 'held' then return work.heard_at + SILENCE_OVERDUE end
end

local function next_deadline(work)
  local never = math.huge
  local first = math.min(work.lease_expires_at or never, work.offer_expires_at or never,
    work.grace_until or never, overdue_at(work) or never)
  return first < never and first or nil
end

-- Returns {set = score}, and {set = the stream to wake on entering it}.
local function sets_of(work)
  local scores, wakes = {}, {}
  if work.state == 'closed' then return scores, wakes end
  local function queue(set, score, stream)
    scores[set], wakes[set] = score, stream
  end
  scores[key.open] = work.number
  scores[key.deadlines] = next_deadline(work)
  if work.carrier or (work.resumable and not work.handed_back) then
    scores[key.legs(work.session)] = work.number
  end
  if work.state == 'offered' then
    queue(key.court(work.offered_to), work.ticket, key.inbox(work.offered_to))
  elseif work.state == 'dropped' then
    scores[key.dropped] = work.ticket
  end
  if work.flagged or work.grace_until then return scores, wakes end

  if work.state == 'dropped' then
    queue(key.drops, work.ticket, key.drop_wakes)
    if work.lost then queue(key.lost(work.last_carrier), work.ticket, key.inbox(work.last_carrier)) end
  end
  if (work.state == 'ready' or (work.lost and work.from_pool)) and not work.blocked_by then
    local rank = work.ticket - (work.priority or 0) * PRIORITY_STEP
    queue(key.pool, rank, key.pool_wakes)
    for _, label in ipairs(work.labels or {}) do queue(key.labelled(label), rank, key.pool_wakes) end
  end
  return scores, wakes
end

local function first_deadline()
  return tonumber(redis.call('ZRANGE', key.deadlines, 0, 0, 'WITHSCORES')[2])
end

-- pcall: a user who may not publish loses only promptness.
local function call_worker_if_none()
  if meta.worker_until < NOW then redis.pcall('PUBLISH', key.worker_calls, '') end
end

local function call_timekeeper(deadline)
  if deadline < NOW + LONGEST_SLEEP and deadline < (first_deadline() or math.huge) then wake(key.timer) end
  call_worker_if_none()
end

local function reindex(work, before)
  local scores, wakes = sets_of(work)
  for set in pairs(before) do
    if not scores[set] then write('ZREM', set, work.id) end
  end
  local woken = {}
  for set, score in pairs(scores) do
    if before[set] ~= score then
      if set == key.deadlines and score < (before[set] or math.huge) then call_timekeeper(score) end
      write('ZADD', set, string.format('%.0f', score), work.id)
      if wakes[set] then woken[wakes[set]] = true end
    end
  end
  for stream in pairs(woken) do wake(stream) end
  return scores
end
