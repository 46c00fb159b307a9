-- A page of a work's events. The last page ends with what is due but not yet stored.
-- In: ref, start.
local PAGE = 2000

return read_work(function(work, parts)
  local events = redis.call('LRANGE', key.history(work.id), call.start, call.start + PAGE - 1)
  local more = #events == PAGE
  for _, entry in ipairs(not more and unpublished[work] or {}) do
    entry.event.state = work.state
    events[#events + 1] = with_id(string.format('%d-0', NOW), cjson.encode(entry.event))
  end
  parts.events = json_list(events)
  return {next = more and call.start + PAGE or nil}
end)
