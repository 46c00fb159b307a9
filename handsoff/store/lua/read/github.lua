-- What is known of some GitHub anchors: the last status, the last failure, and any open ask.
-- In: anchors.
local entries = {}
for n, anchor in ipairs(call.anchors) do
  local stored = redis.call('HMGET', key.github, anchor, anchor .. ' failed')
  entries[n] = cjson.encode({found = stored[1] or nil, failed = stored[2] or nil,
    asked = redis.call('EXISTS', key.github_asked(anchor)) == 1})
end
return reply({}, nil, {entries = json_list(entries)})
