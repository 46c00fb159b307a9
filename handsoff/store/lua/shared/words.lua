-- What search looks through. A closed work cannot change, so its words are stored once, in buckets
-- that a search reads whole; open work is read as it stands.

local BUCKET = 256
local HEADINGS = {['True now'] = '', ['Next action'] = '', Traps = '', Evidence = '', References = ''}

local function text_of(work)
  local revision = revision_of(work)
  local baton = revision and cjson.decode(revision).body.text:gsub('## ([%a ]+)\n', HEADINGS) or ''
  return (work.ref .. ' ' .. work.title .. ' ' .. baton):lower()
end

local function words_key(work)
  return key.words(math.floor(work.number / BUCKET))
end

local function store_words(work)
  local seen, words = {}, {}
  for word in text_of(work):gmatch('%S+') do
    if not seen[word] then seen[word], words[#words + 1] = true, word end
  end
  write('HSET', words_key(work), work.id, table.concat(words, ' '))
end
