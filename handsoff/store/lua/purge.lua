-- Removes a work's keys and its links, and tells whoever had it. Streams are left to `scrub`.
-- For a work that has been purged already, it only asks for the scrubbing again.
-- In: ref.
-- Events: purge; unblock on dependents.
local OWN_KEYS = {
  'work', 'lease', 'revisions', 'packs', 'late', 'history', 'attention', 'dependents', 'catches',
}

local function cut_links(work)
  for _, ref in ipairs(work.after or {}) do write('SREM', key.dependents(ref:lower()), work.id) end
  local freed = update_dependents({id = work.id, ref = work.ref, status = 'done'})
  for _, id in ipairs(redis.call('SMEMBERS', key.dependents(work.id))) do
    local dependent = load(id)
    if dependent then
      dependent.after = without(dependent.after, work.ref)
      commit(dependent)
    end
  end
  return freed
end

local function remove(work)
  local freed = cut_links(work)
  loser_of(work)(emit(work, 'purge', {}))
  work.state = nil
  publish(work)
  write('HSET', key.purged, work.id, last_id(key.events))

  for set in pairs(stored[work].sets) do write('ZREM', set, work.id) end
  write('ZREM', key.all, work.id)
  write('SREM', key.packable, work.id)
  write('HDEL', words_key(work), work.id)
  -- A catch's record holds reasons. It is kept, blank, so that a retry catches nothing else.
  for _, request in ipairs(redis.call('SMEMBERS', key.catches(work.id))) do
    write('SET', key.request(request), '{"refused":"purged"}', 'XX', 'KEEPTTL')
  end
  for _, name in ipairs(OWN_KEYS) do write('UNLINK', key[name](work.id)) end
  return {freed = freed}
end

return transition(function()
  local id = call.ref:lower()
  local work = load(id)
  if not work and redis.call('HEXISTS', key.purged, id) == 0 then
    return {refused = 'not_found', again = true}
  end
  write('SADD', key.purging, id)
  -- A copy that was begun before now has the work's entries in it.
  local copies = redis.call('HGETALL', key.copies)
  for n = 1, #copies, 2 do write('UNLINK', copies[n]) end
  write('UNLINK', key.copies)
  return work and remove(work) or {again = true}
end)
