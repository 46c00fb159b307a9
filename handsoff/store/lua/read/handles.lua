-- A page of handles, the last seen first.
-- In: start.
local PAGE = 500

local page = redis.call('ZRANGE', key.handles, call.start, call.start + PAGE - 1, 'REV', 'WITHSCORES')
local handles = {}
for n = 1, #page, 2 do
  handles[#handles + 1] = cjson.encode({handle = page[n], last_seen = tonumber(page[n + 1]),
    waiting = is_waiting(page[n]), person = redis.call('SISMEMBER', key.people, page[n]) == 1})
end
return reply({next = #handles == PAGE and call.start + PAGE or nil}, nil, {handles = json_list(handles)})
