-- Forgets notices that have been shown.
-- In: shown, a list of {box, id}.
local streams = my_notice_streams()
for _, notice in ipairs(call.shown) do redis.call('XDEL', streams[notice.box], notice.id) end
return reply({})
