-- One step of a restore. Steps are numbered and applied once, so a restore can be run again.
-- A work's parts are staged out of sight, and appear together with its record.
-- In: digest (of the whole restore); step (0 only asks how far it has got), steps;
-- items, whose texts follow each other in BODY.
-- Events: whatever has come due since the export.
local STAGED = {'revisions', 'packs', 'late', 'history', 'attention'}

local state = cjson.decode(redis.call('HGET', key.restores, call.digest) or '{"step":0}')

local function staged(part)
  return key.staged(call.digest, part)
end

local function raise_counter(name, least)
  local now = tonumber(redis.call('HGET', key.meta, name)) or 0
  set_meta(name, math.max(now, least))
end

local apply = {}

function apply.counters(item)
  ensure_workspace()
  -- Numbers go on from those that the workspace has given out already.
  state.offset = tonumber(redis.call('HGET', key.meta, 'works')) or 0
  raise_counter('works', state.offset + item.works)
  raise_counter('legs', item.legs)
  raise_counter('tickets', item.tickets)
end

function apply.part(item, text)
  write('HSET', staged(item.into), item.number, text)
end

function apply.event(item, text)
  write('RPUSH', staged('history'), text)
  if FOR_THE_CATCHER[item.act] then write('RPUSH', staged('attention'), text) end
end

function apply.work(_, text)
  local work = cjson.decode(text)
  -- Someone may have opened this name since the restore began.
  local taken = redis.call('EXISTS', key.work(work.id)) == 1
  for _, part in ipairs(STAGED) do
    if taken then
      redis.call('UNLINK', staged(part))
    elseif redis.call('EXISTS', staged(part)) == 1 then
      redis.call('RENAME', staged(part), key[part](work.id))
    end
  end
  if taken then
    state.left_out = with(state.left_out, work.ref)
    return
  end
  work.number = work.number + state.offset
  write('ZADD', key.all, work.number, work.id)
  if work.state == 'closed' then store_words(work) end
  -- Carriers could not renew here, so they get the grace that follows a restart.
  if work.carrier then set_meta('gap_at', NOW) end
  settle(work)
  commit(work)
end

local function restored(ref)
  return not contains(state.left_out, ref) and load(ref:lower())
end

-- After every work is in. A prerequisite may have changed, or gone, while the export ran.
function apply.links(item)
  local work = restored(item.ref)
  if not work then return end
  local after = work.after or {}
  work.after, work.blocked_by, work.cancelled_after = nil, nil, nil
  for _, ref in ipairs(after) do
    local prerequisite = load(ref:lower())
    if prerequisite then add_prerequisite(work, prerequisite) end
  end
  commit(work)
end

function apply.notice(item, text)
  local work = restored(item.ref)
  if not work then return end
  local stream = item.session and key.carrier_notices(item.handle, item.session)
    or key.handle_notices(item.handle)
  leave_notice(stream, text, work.id, item.ticket)
  wake(key.inbox(item.handle))
end

function apply.handle(item)
  write('ZADD', key.handles, 'GT', item.last_seen, item.handle)
  if item.person then write('SADD', key.people, item.handle) end
end

if call.step == state.step + 1 then
  local start = 1
  for _, item in ipairs(call.items) do
    apply[item.kind](item, BODY:sub(start, start + item.size - 1))
    flush()
    start = start + item.size
  end
  state.step, state.steps = call.step, call.steps
  redis.call('HSET', key.restores, call.digest, cjson.encode(state))
end
state.works = redis.call('ZCARD', key.all)
return cjson.encode(state)
