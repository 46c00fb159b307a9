-- Changes what is said of a work, without moving it. Anyone may.
-- In: ref, act ('rename', 'anchor', 'amend' or 'verify'), detail; title; github; priority; phase;
-- add_labels, remove_labels; add_participants, remove_participants; after, not_after.
-- Events: the act.

-- The chain of names by which `from` already waits for `target`, or nil.
local function chain(from, target)
  local came_by, stack = {[from.id] = false}, {from}
  while stack[1] do
    local work = table.remove(stack)
    if work.id == target.id then
      local names = {}
      while work do
        table.insert(names, 1, work.ref)
        work = came_by[work.id]
      end
      return table.concat(names, ' after ')
    end
    for _, ref in ipairs(work.after or {}) do
      local earlier = came_by[ref:lower()] == nil and load(ref:lower())
      if earlier then came_by[earlier.id], stack[#stack + 1] = work, earlier end
    end
  end
end

local function edited(list, added, removed)
  for _, item in ipairs(added or {}) do list = with(list, item) end
  for _, item in ipairs(removed or {}) do list = without(list, item) end
  return list
end

local function remove_prerequisite(work, id)
  for _, ref in ipairs(work.after or {}) do
    if ref:lower() == id then
      for _, field in ipairs({'after', 'blocked_by', 'cancelled_after'}) do
        work[field] = without(work[field], ref)
      end
      write('SREM', key.dependents(id), work.id)
    end
  end
end

return transition_on_work(function(work)
  local prerequisites = {}
  for n, ref in ipairs(call.after or {}) do
    prerequisites[n] = load(ref:lower())
    if not prerequisites[n] then return refuse(work, 'no_prerequisite', ref) end
    local cycle = chain(prerequisites[n], work)
    if cycle then return refuse(work, 'cycle', work.ref .. ' after ' .. cycle) end
  end

  for _, prerequisite in ipairs(prerequisites) do add_prerequisite(work, prerequisite) end
  for _, ref in ipairs(call.not_after or {}) do remove_prerequisite(work, ref:lower()) end
  for _, field in ipairs({'title', 'github', 'priority', 'phase'}) do
    work[field] = call[field] or work[field]
  end
  work.labels = edited(work.labels, call.add_labels, call.remove_labels)
  work.participants = edited(work.participants, call.add_participants, call.remove_participants)
  if work.state == 'closed' then store_words(work) end
  if work.carrier and owns_leg(work) then renew_lease(work, true) end
  emit(work, call.act, {title = call.title, detail = call.detail})
end)
