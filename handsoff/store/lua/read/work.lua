-- One work, with a revision if asked. One that is packed is left out, for the client to unpack.
-- In: ref; current (the current revision) | rev | late.
return read_work(function(work, parts)
  if call.late then
    parts.revision = redis.call('HGET', key.late(work.id), call.late) or nil
    if not parts.revision then return {refused = 'no_late_save'} end
  elseif call.rev or call.current then
    if call.rev and call.rev > work.rev then return {refused = 'no_revision'} end
    parts.revision = revision_of(work, call.rev)
  end
end)
