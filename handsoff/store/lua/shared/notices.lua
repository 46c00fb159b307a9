-- Notices wait in a stream until their reader says that it has shown them.

local TAKES_WORK_AWAY = {catch = true, flip = true, release = true, close = true}

local function my_notice_streams()
  return {handle = key.handle_notices(call.handle), carrier = key.carrier_notices(call.handle, call.session)}
end

local function has_notices()
  local streams = my_notice_streams()
  return redis.call('XLEN', streams.carrier) > 0 or redis.call('XLEN', streams.handle) > 0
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

local function has_it_again(work, loss)
  if work.offered_to == call.handle then return work.since >= loss.at end
  return owns_leg(work) and work.leg > (loss.ended or math.huge)
end

-- Whether a notice is true of the work as it stands now.
local function still_holds(notice)
  if notice.ticket > 0 then
    local work = load(notice.work) or {}
    -- News of a returned offer outlasts a lapse and a resume.
    return work.ticket == notice.ticket or (work.returned == notice.ticket and (work.carrier or work.resumable))
  end
  local event = cjson.decode(notice.event)
  if TAKES_WORK_AWAY[event.act] then
    local work = load(notice.work)
    return not (work and has_it_again(work, event))
  end
  -- A copy for a carrier that had stopped, in case it carries on after all.
  if event.act == 'note' and notice.box == 'carrier' and event.to ~= call.handle then
    local work = load(notice.work)
    return work and work.state == 'held' and owns_leg(work)
  end
  return true
end

-- `cleared` has those that this script is about to delete.
local function unread_notices(cleared)
  local unread = {}
  each_notice(function(notice)
    if not (cleared and cleared[notice.box .. notice.id]) and still_holds(notice) then
      unread[#unread + 1] = string.format('{"box":"%s","id":"%s","event":%s}',
        notice.box, notice.id, notice.event)
    end
  end)
  return unread
end

-- A brief says all that the notices about its work would, but for notes from before its `first`.
local function clear_notices(work, first)
  local cleared = {}
  each_notice(function(notice)
    if notice.work ~= work.id then return end
    local event = cjson.decode(notice.event)
    if event.act == 'note' then
      local earliest = redis.call('LRANGE', key.attention(work.id), first, first)[1]
      if not earliest or is_before(event.id, cjson.decode(earliest).id) then return end
    end
    write('XDEL', notice.stream, notice.id)
    cleared[notice.box .. notice.id] = true
  end)
  return cleared
end
