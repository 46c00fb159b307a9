-- Loading and storing a work's record. Loading settles whatever time has done to it.

local SWEEP_BATCH = 40

-- Per loaded work, what Redis holds for it now.
local stored = {}

local function is_due(time)
  return time and time <= NOW
end

local function expire_offer(work)
  local due = work.offer_expires_at
  return_offer(work, 'expire', {by = work.offered_by, due = due}, false, due)
end

local function settle(work)
  -- Whichever came first: an offer that outlives its giver's leg drops when it expires.
  if is_due(work.offer_expires_at) and work.offer_expires_at < (work.lease_expires_at or 0) then
    expire_offer(work)
  end
  if is_due(work.lease_expires_at) then lapse(work) end
  if is_due(work.offer_expires_at) then expire_offer(work) end
  if is_due(work.grace_until) then work.grace_until = nil end
  if is_due(overdue_at(work)) then
    work.overdue = true
    emit(work, 'overdue', {by = work.offered_by or work.carrier, to = work.offered_to})
  end
end

local function load(id)
  local json = redis.call('GET', key.work(id))
  if not json then return nil end
  local work = cjson.decode(json)
  stored[work] = {places = places(work), lease_expires_at = work.lease_expires_at}
  settle(work)
  return work
end

local function commit(work)
  local before = stored[work] or {places = {}}
  local json = cjson.encode(work)
  write('SET', key.work(work.id), json)
  if work.lease_expires_at then
    write('SET', key.lease(work.id), work.leg, 'PX', work.lease_expires_at - NOW)
  elseif before.lease_expires_at then
    write('DEL', key.lease(work.id))
  end
  local now_in = reindex(work, before.places)
  stored[work] = {places = now_in, lease_expires_at = work.lease_expires_at, json = json}
  flush()
  publish(work)
end

local function record_of(work)
  return stored[work] and stored[work].json or cjson.encode(work)
end

-- Stores what time has done to a batch of works. Returns the next deadline, which may be past.
local function settle_due()
  local first = tonumber(redis.call('ZRANGE', key.deadlines, 0, 0, 'WITHSCORES')[2])
  if not is_due(first) then return first end
  local due = redis.call('ZRANGE', key.deadlines, '-inf', NOW, 'BYSCORE', 'LIMIT', 0, SWEEP_BATCH)
  for _, id in ipairs(due) do commit(load(id)) end
  return tonumber(redis.call('ZRANGE', key.deadlines, 0, 0, 'WITHSCORES')[2])
end

local function is_finished(work)
  return work.status == 'done' or work.status == 'merged'
end

-- Brings what `work` knows of one prerequisite up to date.
local function follow(work, prerequisite)
  local ref = prerequisite.ref
  work.blocked_by = (is_finished(prerequisite) and without or with)(work.blocked_by, ref)
  work.cancelled_after = (prerequisite.status == 'cancelled' and with or without)(work.cancelled_after, ref)
end

local function add_prerequisite(work, prerequisite)
  work.after = with(work.after, prerequisite.ref)
  follow(work, prerequisite)
  write('SADD', key.dependents(prerequisite.id), work.id)
end

-- After a close or a reopen. Returns the names of the works that it let into the pool.
local function update_dependents(work)
  local freed
  for _, id in ipairs(redis.call('SMEMBERS', key.dependents(work.id))) do
    local dependent = load(id)
    if dependent then
      local was_blocked = dependent.blocked_by
      follow(dependent, work)
      if dependent.state == 'ready' and was_blocked and not dependent.blocked_by then
        emit(dependent, 'unblock', {detail = work.ref})
        freed = freed or {}
        freed[#freed + 1] = dependent.ref
      end
      commit(dependent)
    end
  end
  return freed
end
