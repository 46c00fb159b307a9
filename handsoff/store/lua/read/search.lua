-- One step of a search, the newest work first: a page of open work, or a bucket of closed work.
-- In: words (for each, the spellings that count), limit; closed; start (0 at first).
local OPEN_PAGE, OPEN_BYTES = 100, 80000

local function has(text, spellings)
  for _, spelling in ipairs(spellings) do
    if text:find(spelling, 1, true) then return true end
  end
end

local function matches(text)
  for _, spellings in ipairs(call.words) do
    if not has(text, spellings) then return false end
  end
  return true
end

-- Most work is ruled out without decoding its JSON. That escapes some characters, so a word with
-- one of them rules nothing out.
local function may_match(work, revision)
  local json = (work.ref .. ' ' .. work.title .. ' ' .. revision):lower()
  for _, spellings in ipairs(call.words) do
    if not has(json, spellings) and not spellings[1]:find('["\\]') then return false end
  end
  return true
end

local hits = {}

local function hit(work)
  hits[#hits + 1] = '{"work":' .. record_of(work) .. ',"revision":' .. (revision_of(work) or 'null') .. '}'
end

-- Each returns where the next step starts, or nil.
local function search_open()
  local ids = redis.call('ZRANGE', key.open, call.start > 0 and '(' .. call.start or '+inf', '-inf',
    'BYSCORE', 'REV', 'LIMIT', 0, OPEN_PAGE)
  local bytes = 0
  for n, id in ipairs(ids) do
    local work = load(id)
    local revision = revision_of(work) or ''
    if may_match(work, revision) and matches(text_of(work)) then hit(work) end
    bytes = bytes + #revision
    if n == OPEN_PAGE or bytes > OPEN_BYTES or #hits == call.limit then return work.number end
  end
end

local function search_closed()
  -- Steps count buckets from 1, so that 0 can mean "at first".
  local bucket = call.start > 0 and call.start - 1
    or math.floor((tonumber(redis.call('HGET', key.meta, 'works')) or 0) / BUCKET)
  local entries, found = redis.call('HGETALL', key.words(bucket)), {}
  for n = 1, #entries, 2 do
    if matches(entries[n + 1]) then
      found[#found + 1] = {id = entries[n], number = tonumber(redis.call('ZSCORE', key.all, entries[n]))}
    end
  end
  table.sort(found, function(a, b) return a.number > b.number end)
  for n = 1, math.min(#found, call.limit) do hit(load(found[n].id)) end
  return bucket > 0 and bucket or nil
end

local next_start = (call.closed and search_closed or search_open)()
return reply({next = next_start}, nil, {hits = json_list(hits)})
