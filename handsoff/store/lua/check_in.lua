-- Keeps a session's work: renews every leg that it holds, and reports all that concerns it.
-- In: resume (also carry on with lapsed work that nobody took); heard (the agent itself is active).
-- Events: resume.
local COURT_LISTED = 50

local works = {}
for _, id in ipairs(redis.call('ZRANGE', key.legs(call.session), 0, -1)) do
  local work = load(id)
  local renews = (work.carrier or call.resume) and not was_passed_on(work)
  if renews then carry_on(work, call.heard) end
  -- Every hook checks in, and a planner's session may have hundreds of offers open.
  if renews or unpublished[work] then commit(work) end
  if not work.handed_back then works[#works + 1] = record_of(work) end
end
if call.heard and meta.format then mark_seen() end
flush()

local court = {}
for _, id in ipairs(redis.call('ZRANGE', key.court(call.handle), 0, COURT_LISTED - 1)) do
  local work = load(id)
  if work.offered_to == call.handle and not is_reserved(work) and not is_own_offer(work) then
    court[#court + 1] = record_of(work)
  end
end
return reply({count = redis.call('ZCARD', key.court(call.handle))}, nil,
  {works = json_list(works), court = json_list(court), notices = json_list(unread_notices())})
