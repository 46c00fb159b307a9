-- Records a refusal that the client made: text that failed a check. The text itself is not sent.
-- In: ref, act, code, detail; rule.
-- Events: refusal.
return transition(function()
  local work = load(call.ref:lower())
  refuse(work, call.code, call.detail, call.rule)
  return {}, work
end)
