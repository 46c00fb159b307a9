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
  stored[work] = {sets = sets_of(work), lease_expires_at = work.lease_expires_at}
  settle(work)
  return work
end

local function commit(work)
  local before = stored[work] or {sets = {}}
  local json = cjson.encode(work)
  write('SET', key.work(work.id), json)
  if work.lease_expires_at then
    write('SET', key.lease(work.id), work.leg, 'PX', work.lease_expires_at - NOW)
  elseif before.lease_expires_at then
    write('DEL', key.lease(work.id))
  end
  local now_in = reindex(work, before.sets)
  stored[work] = {sets = now_in, lease_expires_at = work.lease_expires_at, json = json}
  flush()
  publish(work)
end

local function record_of(work)
  return stored[work] and stored[work].json or cjson.encode(work)
end

-- Stores what time has done to a batch of works. Returns the next deadline, which may be past.
local function settle_due()
  local first = first_deadline()
  if not is_due(first) then return first end
  local due = redis.call('ZRANGE', key.deadlines, '-inf', NOW, 'BYSCORE', 'LIMIT', 0, SWEEP_BATCH)
  for _, id in ipairs(due) do commit(load(id)) end
  return first_deadline()
end
