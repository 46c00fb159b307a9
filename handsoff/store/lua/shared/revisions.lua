-- Revisions and late saves. `call.baton` is what the client found in the text: its `gap` (why it
-- cannot be offered) and whether it has `evidence`.

local NO_BATON = 'True now: empty or unfilled <placeholder>'
local PACK_EVERY = 16

local function wrap_body(number)
  return string.format('{"rev":%d,"at":%d,"by":"%s","body":', number, NOW, call.handle) .. BODY .. '}'
end

local function add_revision(work)
  if not call.writer or call.writer ~= work.writer then work.writer_base = work.rev end
  work.rev, work.writer = work.rev + 1, call.writer
  work.saved_at, work.saved_by, work.written_at = NOW, call.handle, call.written_at
  work.gap, work.has_evidence = call.baton.gap, call.baton.evidence
  work.releases, work.unsaved, work.message, work.message_by = nil, nil, nil, nil
  stop_bouncing(work)
  write('HSET', key.revisions(work.id), work.rev, wrap_body(work.rev))
  if work.rev % PACK_EVERY == 0 then write('SADD', key.packable, work.id) end
end

local function save_revision(work)
  add_revision(work)
  emit(work, 'save', {rev = work.rev, leg = work.leg, request = call.request})
end

-- Why the baton, the caller's if it sent one, cannot be offered; or nil.
local function offer_gap(work)
  if call.baton then return call.baton.gap end
  return work.rev == 0 and NO_BATON or work.gap
end

-- Whether saving would undo a revision that the caller has not seen. A writer has seen its own.
local function is_stale(work)
  if not call.if_rev or call.if_rev == work.rev then return false end
  return not (call.writer and call.writer == work.writer and call.if_rev >= work.writer_base)
end

local function keep_late(work, why)
  work.late_saves = (work.late_saves or 0) + 1
  write('HSET', key.late(work.id), work.late_saves, wrap_body(work.late_saves))
  local entry = emit(work, 'late_save', {late = work.late_saves, code = why, request = call.request})
  if work.carrier and not owns_leg(work) then tell(entry, work.carrier, work.session) end
  return work.late_saves
end

local function revision_of(work, number)
  return redis.call('HGET', key.revisions(work.id), number or work.rev) or nil
end
