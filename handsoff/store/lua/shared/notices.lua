-- Notices wait in a stream until their reader says that it has shown them.

local function my_notice_streams()
  return {handle = key.handle_notices(call.handle), carrier = key.carrier_notices(call.handle, call.session)}
end

local function each_notice(visit)
  for box, stream in pairs(my_notice_streams()) do
    for _, entry in ipairs(redis.call('XRANGE', stream, '-', '+')) do
      local fields = entry[2]
      visit({box = box, stream = stream, id = entry[1],
        event = fields[2], work = fields[4], ticket = tonumber(fields[6])})
    end
  end
end

local function unread_notices()
  local unread = {}
  each_notice(function(notice)
    if notice.ticket == 0 or (load(notice.work) or {}).ticket == notice.ticket then
      unread[#unread + 1] = string.format('{"box":"%s","id":"%s","event":%s}',
        notice.box, notice.id, notice.event)
    end
  end)
  return unread
end

-- A brief says all that the notices about its work would.
local function clear_notices(work)
  each_notice(function(notice)
    if notice.work == work.id then write('XDEL', notice.stream, notice.id) end
  end)
end
