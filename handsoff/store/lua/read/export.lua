-- A page of an export: works by number, each as its record and then its revisions, late saves and
-- events. Those only ever grow, so the counts that are taken with the record keep a work
-- consistent in itself over any number of pages.
-- In: span; at (from the page before).
local BUDGET, PART_COST, EVENTS_AT_ONCE = 192 * 1024, 512, 100

local at = call.at or {number = 0}
local about, parts, sizes, spent = {}, {}, {}, 0

local function add(kind, text, skip, count)
  local n = #parts + 1
  about[n], parts[n], sizes[n] = {kind = kind, ref = at.ref, skip = skip, count = count}, text, #text
  -- A pack counts for more, since the client must hold it unpacked.
  spent = spent + PART_COST + #text + (count or 0) * PART_COST
end

local function start_next_work()
  local id = redis.call('ZRANGE', key.all, '(' .. at.number, '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1]
  if not id then return false end
  -- As stored, not settled: its history does not yet have what is due either.
  local json = redis.call('GET', key.work(id))
  local work = cjson.decode(json)
  at = {id = id, ref = work.ref, number = work.number, rev = 0, revs = work.rev, late = 0,
    lates = work.late_saves or 0, event = 0, events = redis.call('LLEN', key.history(id))}
  add('work', json)
  return true
end

local function add_revisions()
  local loose = revision_of(at, at.rev + 1)
  local skip = at.rev % call.span
  local count = loose and 1 or math.min(call.span - skip, at.revs - at.rev,
    load(at.id).rev - redis.call('HLEN', key.revisions(at.id)) - at.rev)
  if loose then
    add('revision', loose)
  else
    add('revision', redis.call('HGET', key.packs(at.id), at.rev - skip + 1), skip, count)
  end
  at.rev = at.rev + count
end

local function is_under_way()
  return at.id and (at.rev < at.revs or at.late < at.lates or at.event < at.events)
end

if is_under_way() and tonumber(redis.call('ZSCORE', key.all, at.id)) ~= at.number then
  return cjson.encode({purged = at.ref})
end

local more = true
while more and spent < BUDGET do
  if not is_under_way() then
    more = start_next_work()
  elseif at.rev < at.revs then
    add_revisions()
  elseif at.late < at.lates then
    at.late = at.late + 1
    add('late', redis.call('HGET', key.late(at.id), at.late))
  else
    local last = math.min(at.events, at.event + EVENTS_AT_ONCE)
    add('event', table.concat(redis.call('LRANGE', key.history(at.id), at.event, last - 1), '\n'))
    at.event = last
  end
end
local head = {at = more and at or nil, about = about[1] and about, sizes = sizes[1] and sizes,
  now = NOW, total = redis.call('ZCARD', key.all)}
return cjson.encode(head) .. '\n' .. table.concat(parts)
