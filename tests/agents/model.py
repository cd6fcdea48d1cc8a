"""A scripted model on loopback that speaks the four APIs that the agents use.

A step is a tool's name and its arguments. Each request that offers tools takes the next step of its lane. A step of
None, or a lane that has run out, answers in text, which ends that agent's turn.
"""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAIN, SUB = "MAINPROMPT", "SUBPROMPT"  # the words by which the lanes are told apart
TOKENS_IN, TOKENS_OUT = 1111, 22
ids = itertools.count(1)


def anthropic(step):
    usage = {"input_tokens": TOKENS_IN, "output_tokens": 1}
    message = {"id": f"msg_{next(ids)}", "type": "message", "role": "assistant", "model": "mock"}
    if step:
        block = {"type": "tool_use", "id": f"toolu_{next(ids)}", "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    stop = {"stop_reason": "tool_use" if step else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": TOKENS_OUT}},
        {"type": "message_stop"},
    ]


def responses(step):
    n = next(ids)
    if not step:
        text = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{n}", "content": text}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{n}", "name": step[0], "input": step[1]}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{n}", "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    return [
        {"type": "response.created", "response": {"id": f"resp_{n}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{n}", "usage": usage}},
    ]


def gemini(step):
    part = {"functionCall": {"name": step[0], "args": step[1]}} if step else {"text": "Done."}
    usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {**usage, "totalTokenCount": TOKENS_IN + TOKENS_OUT}}]


def chat(step):
    n, message = next(ids), {"role": "assistant", "content": None if step else "Done."}
    if step:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        message["tool_calls"] = [{"index": 0, "id": f"call_{n}", "type": "function", "function": function}]
    choice = {"index": 0, "delta": message, "finish_reason": "tool_calls" if step else "stop"}
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    chunk = {"id": f"c{n}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    return [{**chunk, "choices": [choice], "usage": usage}]


def tool_names(tools):
    """The names in a list of tools, in any of the APIs."""
    for tool in tools:
        if "functionDeclarations" in tool:
            yield from tool_names(tool["functionDeclarations"])
        elif tool.get("type") == "namespace":
            yield from (f"{tool['name']}.{name}" for name in tool_names(tool["tools"]))
        else:
            described = tool.get("function") or tool.get("custom") or tool
            yield described.get("name") or tool["type"]


def offered(body):
    """The tools that a request offers. Codex also lists tools among its input."""
    lists = [body, *body.get("input", ())]
    return {name for each in lists for name in tool_names(each.get("tools") or ())}


def lane_of(body):
    """main, sub, or side for titles and summaries, which offer no tools."""
    if not offered(body):
        return "side"
    turns = body.get("messages") or body.get("input") or body.get("contents")
    said = json.dumps([turn for turn in turns if turn.get("role") == "user"])
    return "sub" if SUB in said and MAIN not in said else "main"


class Model(ThreadingHTTPServer):
    def __init__(self, main, sub):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = {"main": list(main), "sub": list(sub), "side": []}
        self.requests = {lane: [] for lane in self.steps}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, text, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.send('{"data": []}')

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.split("?")[0]
        if path.endswith(("count_tokens", "countTokens")):
            return self.send('{"input_tokens": 100, "totalTokens": 100}')
        lane = lane_of(body)
        self.server.requests[lane].append(body)
        steps = self.server.steps[lane]
        api = {"messages": anthropic, "responses": responses, "completions": chat}.get(path.rsplit("/", 1)[1], gemini)
        events = api(steps.pop(0) if steps else None)
        if not (body.get("stream") or "stream" in path):
            for choice in events[-1].get("choices", []):
                choice["message"] = choice.pop("delta")
            return self.send(json.dumps(events[-1]))
        lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        return self.send("".join(lines) + ("data: [DONE]\n\n" if api is chat else ""), "text/event-stream")
