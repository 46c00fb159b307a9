-- A work's last pack (empty if a new one starts), then the loose revisions that belong in it.
-- In: id, span.
local BUDGET = 256 * 1024

local work = load(call.id)
if not work then return '{}' end
local packed = work.rev - redis.call('HLEN', key.revisions(work.id))
local first = packed - packed % call.span + 1
local last = math.min(work.rev - 1, first + call.span - 1)
if last <= packed then return '{}' end

local parts = {redis.call('HGET', key.packs(work.id), first) or ''}
local sizes, spent, rev = {#parts[1]}, 0, packed
while rev < last and spent < BUDGET do
  rev = rev + 1
  local revision = revision_of(work, rev)
  parts[#parts + 1], sizes[#sizes + 1], spent = revision, #revision, spent + #revision
end
local from = {number = work.number, first = first, packed = packed}
return cjson.encode({from = from, sizes = sizes, more = rev < work.rev - 1}) .. '\n' .. table.concat(parts)
