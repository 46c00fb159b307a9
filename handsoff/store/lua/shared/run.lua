-- The frame around a script's own rule: replay, refusals, and the reply.

local REPLAY_LIFE = HOUR

-- A reply is one JSON object. `parts` maps its other fields to JSON text.
local function reply(outcome, work, parts)
  parts = parts or {}
  outcome.before = nil
  if work then
    parts.work = record_of(work)
    if outcome.brief or outcome.shows_baton then
      -- By the time of a replay, its revision may have been superseded and packed.
      parts.revision = revision_of(work, outcome.rev) or revision_of(work)
    end
    if outcome.brief and outcome.last > outcome.first then
      local first = math.max(outcome.first, outcome.last - ATTENTION_SHOWN)
      parts.events = json_list(redis.call('LRANGE', key.attention(work.id), first, outcome.last - 1))
    end
  end
  local json = {'{"now":', string.format('%d', NOW), ',"outcome":', next(outcome) and cjson.encode(outcome) or '{}'}
  for name, text in pairs(parts) do json[#json + 1] = ',"' .. name .. '":' .. text end
  return table.concat(json) .. '}'
end

-- Records that the caller's act was refused. A baton that came with it becomes a late save.
-- `work` is nil if there is none by that name.
local function refuse(work, why, detail, rule)
  local outcome = {refused = why, detail = detail}
  if call.auto then return {refused = why, again = true} end
  local event = {refused = call.act, code = why, detail = detail or why:gsub('_', ' '), rule = rule}
  if work then
    emit(work, 'refusal', event)
    if call.baton and why ~= 'not_offerable' and why ~= 'exists' then outcome.late = keep_late(work, why) end
  elseif meta.format and call.ref then
    event.act, event.at, event.ref, event.by = 'refusal', NOW, call.ref, call.handle
    announce(event)
  end
  return outcome
end

local function replayed()
  local json = redis.call('GET', key.request(call.request))
  if not json then return nil end
  -- A write, since WAIT covers only what its own connection wrote.
  redis.call('PEXPIRE', key.request(call.request), REPLAY_LIFE)
  local outcome = cjson.decode(json)
  local work = outcome.id and load(outcome.id)
  if outcome.id and not (work and work.number == outcome.number) then return reply({refused = 'purged'}) end
  if outcome.brief then
    -- A brief that comes late must still be true. If the work has gone, a caller that named it is
    -- refused, and one that did not looks for other work.
    if work.token ~= outcome.token or not (work.carrier or work.resumable) then
      return call.ref and reply({refused = 'not_carrier'}, work)
    end
    if work.resumable then
      carry_on(work, true)
      outcome.leg = work.leg
      commit(work)
    end
  end
  return reply(outcome, work)
end

local function conclude(outcome, work, parts)
  if meta.format then mark_seen() end
  if work then
    outcome.id, outcome.number = work.id, work.number
    commit(work)
  end
  -- Only what changed something needs replaying; the rest may safely run again.
  if meta.format and not outcome.again then
    write('SET', key.request(call.request), cjson.encode(outcome), 'PX', REPLAY_LIFE)
  end
  if outcome.before then
    write('SADD', key.catches(work.id), call.request)
    write('PEXPIRE', key.catches(work.id), 2 * REPLAY_LIFE) -- a replay may lengthen a record's life
  end
  flush()
  return reply(outcome, work, parts)
end

-- `rule` returns the outcome and the work that it concerns.
local function transition(rule)
  return replayed() or conclude(rule())
end

-- The same, for a rule that takes the work that the caller named and returns the outcome.
-- In: ref; if_leg (the last leg that the caller knows of).
local function transition_on_work(rule)
  return transition(function()
    local work = load(call.ref:lower())
    if not work then return refuse(nil, 'not_found') end
    if call.if_leg and call.if_leg ~= work.leg then return refuse(work, 'changed_hands'), work end
    return rule(work) or {}, work
  end)
end

local function read_work(read)
  local work = load(call.ref:lower())
  if not work then return reply({refused = 'not_found'}) end
  local parts = {}
  return reply(read(work, parts) or {}, work, parts)
end

