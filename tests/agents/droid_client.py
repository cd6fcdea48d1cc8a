"""droid_client.py DROID ARGUMENT... PROMPT: run one turn over JSON-RPC, as Droid's terminal interface does.

A plain `droid exec` sends no hook event for its prompt. The argument --plain runs that instead.
"""

import json
import os
import subprocess
import sys

program, *arguments, prompt = sys.argv[1:]
if "--plain" in arguments:
    arguments.remove("--plain")
    os.execv(program, [program, "exec", *arguments, prompt])
protocol = ["--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
droid = subprocess.Popen([program, "exec", *protocol], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", **message}), file=droid.stdin, flush=True)


def request(method, **params):
    send(type="request", id=method, method=f"droid.{method}", params=params)


level = "high" if "--auto" in arguments else "off"
request("initialize_session", machineId="test", cwd=os.getcwd(), modelId="custom:mock-0", autonomyLevel=level)
for line in droid.stdout:
    message = json.loads(line)
    notification = message.get("params", {}).get("notification", {})
    if "error" in message:
        sys.exit(line)
    if message.get("id") == "initialize_session":
        request("add_user_message", text=prompt)
    elif message.get("method") == "droid.request_permission":
        send(type="response", id=message["id"], result={"selectedOption": "cancel"})
    elif notification.get("type") == "error":
        print(notification["message"])
    elif notification.get("type") == "agent_turn_completed":
        break
droid.communicate()
