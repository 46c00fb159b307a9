-- One step of a search, the newest work first: a page of open work, or some buckets of closed work.
-- In: words (for each, the spellings that count), limit; closed; start (0 at first).
local OPEN_PAGE, BUCKETS = 50, 2

local function matches(text)
  for _, spellings in ipairs(call.words) do
    local found = false
    for _, spelling in ipairs(spellings) do found = found or text:find(spelling, 1, true) end
    if not found then return false end
  end
  return true
end

local hits, next_start = {}, nil

local function hit(work)
  hits[#hits + 1] = '{"work":' .. record_of(work) .. ',"revision":' .. (revision_of(work) or 'null') .. '}'
end

if call.closed then
  -- Counts buckets from 1, so that 0 can mean "at first".
  local top = call.start > 0 and call.start
    or math.floor((tonumber(redis.call('HGET', key.meta, 'works')) or 0) / BUCKET) + 1
  for bucket = top, math.max(1, top - BUCKETS + 1), -1 do
    local entries, found = redis.call('HGETALL', key.words(bucket - 1)), {}
    for n = 1, #entries, 2 do
      if matches(entries[n + 1]) then
        found[#found + 1] = {id = entries[n], number = tonumber(redis.call('ZSCORE', key.all, entries[n]))}
      end
    end
    table.sort(found, function(a, b) return a.number > b.number end)
    for n = 1, math.min(#found, call.limit - #hits) do hit(load(found[n].id)) end
  end
  next_start = top > BUCKETS and top - BUCKETS or nil
else
  local ids = redis.call('ZRANGE', key.open, call.start > 0 and '(' .. call.start or '+inf', '-inf',
    'BYSCORE', 'REV', 'LIMIT', 0, OPEN_PAGE)
  for n, id in ipairs(ids) do
    local work = load(id)
    if #hits < call.limit and matches(text_of(work)) then hit(work) end
    if n == OPEN_PAGE then next_start = work.number end
  end
end
return reply({next = next_start}, nil, {hits = json_list(hits)})
