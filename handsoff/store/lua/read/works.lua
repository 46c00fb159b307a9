-- Those of the named works that exist, as they stand.
-- In: refs.
local works = {}
for _, ref in ipairs(call.refs) do
  local work = load(ref:lower())
  if work then works[#works + 1] = record_of(work) end
end
return reply({}, nil, {works = json_list(works)})
