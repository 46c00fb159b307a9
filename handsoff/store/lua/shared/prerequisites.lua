-- Work that waits for other work. Each record knows which of its prerequisites still block it.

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
