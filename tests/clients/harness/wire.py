"""Steps as each client's API streams them."""

import json

from tests.clients.harness.steps import Say, Shell, builtin

CLIENT_AT = {"/v1/messages": "claude", "/v1/responses": "codex"}


def stream(client, step, number):
    events = {"claude": _messages, "codex": _responses}[client](step, number)
    return "".join(
        f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
        for kind, fields in events
    )


def results(client, messages):
    if client == "codex":
        return [item["output"] for item in messages if item.get("type") == "function_call_output"]
    blocks = [block for message in messages for block in message["content"]]
    return [b["content"] for b in blocks if isinstance(b, dict) and b["type"] == "tool_result"]


def _messages(step, number):
    if isinstance(step, Shell):
        step = builtin("Bash", command=step.command)
    if isinstance(step, Say):
        block = {"type": "text", "text": ""}
        delta, reason = {"type": "text_delta", "text": step.text}, "end_turn"
    else:
        name = f"mcp__{step.server}__{step.tool}" if step.server else step.tool
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        reason = "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    yield "message_start", {"message": message | {"content": [], "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


def _responses(step, number):
    if isinstance(step, Shell):
        step = builtin("exec_command", cmd=step.command, login=False, yield_time_ms=30_000)
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": step.tool}
        item["arguments"] = json.dumps(step.arguments)
        if step.server:
            item["namespace"] = f"mcp__{step.server}"
    response = {"response": {"id": f"resp_{number}"}}
    yield "response.created", response
    yield "response.output_item.done", {"item": item}
    yield "response.completed", response
