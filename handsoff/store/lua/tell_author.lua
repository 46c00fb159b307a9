-- Leaves the caller a notice that its pending write was refused when someone else sent it.
-- In: ref, act, code, detail.
return transition(function()
  local event = {id = last_id(key.events), at = NOW, ref = call.ref, act = 'refusal', by = call.handle,
    refused = call.act, code = call.code, detail = call.detail}
  ensure_workspace()
  leave_notice(my_notice_streams().carrier, cjson.encode(event), call.ref:lower(), 0)
  wake(key.inbox(call.handle))
  return {}
end)
