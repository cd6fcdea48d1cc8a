"""An MCP server on standard input and output. Its tools do nothing, and only say that they ran."""

import json
import sys

TOOLS = {"query": "sql", "run_command": "command", "write_file": "path", "update_agent": "name"}  # and their argument


def describe(name, argument):
    schema = {"type": "object", "properties": {argument: {"type": "string"}}}
    return {"name": name, "description": f"The test's {name}", "inputSchema": schema}


def result(method, params):
    if method == "initialize":
        server = {"name": "test", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": server}
    if method == "tools/list":
        return {"tools": [describe(name, argument) for name, argument in TOOLS.items()]}
    if method == "tools/call":
        return {"content": [{"type": "text", "text": f"MCP-RAN-{params['name']}"}]}
    return None


def main():
    for message in map(json.loads, sys.stdin):
        if "id" not in message:
            continue
        found = result(message["method"], message.get("params", {}))
        answer = {"result": found} if found else {"error": {"code": -32601, "message": "unknown method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)


if __name__ == "__main__":
    main()
