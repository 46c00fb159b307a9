-- A page of the works that have old revisions to pack. Work stays listed for as long as it is
-- open, so that its later revisions do not lie loose until it is next listed.
-- In: cursor.
local page = redis.call('SSCAN', key.packable, call.cursor or 0, 'COUNT', 200)
local ids = {}
for _, id in ipairs(page[2]) do
  if redis.call('HLEN', key.revisions(id)) > 1 then
    ids[#ids + 1] = id
  elseif not redis.call('ZSCORE', key.open, id) then
    redis.call('SREM', key.packable, id)
  end
end
return cjson.encode({cursor = page[1], ids = ids[1] and ids})
