-- A page of works, by number. The first page's cursor is where to watch from for changes.
-- In: start; closed (those too).
local PAGE = 200

local page = redis.call('ZRANGE', call.closed and key.all or key.open, call.start, '+inf',
  'BYSCORE', 'LIMIT', 0, PAGE, 'WITHSCORES')
local works = {}
for n = 1, #page, 2 do
  local id = page[n]
  -- Only a work with something due differs from its stored record.
  local due = is_due(tonumber(redis.call('ZSCORE', key.deadlines, id)))
  works[#works + 1] = due and record_of(load(id)) or redis.call('GET', key.work(id))
end
local outcome = {next = #works == PAGE and page[#page] + 1 or nil, cursor = last_id(key.events),
  worker_until = meta.worker_until > 0 and meta.worker_until or nil}
return reply(outcome, nil, {works = json_list(works)})
