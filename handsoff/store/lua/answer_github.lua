-- Stores what gh said of an anchor, and closes the ask. A failure leaves the last status in place.
-- In: anchor; the status as the body, or why (it failed).
local CACHE_LIFE = 30 * DAY

if not meta.format then return reply({}) end
local failed = call.anchor .. ' failed'
if call.why then
  write('HSET', key.github, failed, cjson.encode({at = NOW, why = call.why}))
else
  write('HSET', key.github, call.anchor, string.format('{"at":%d,"facts":%s}', NOW, BODY))
  write('HDEL', key.github, failed)
end
write('PEXPIRE', key.github, CACHE_LIFE)
write('DEL', key.github_asked(call.anchor))
flush()
return reply({})
