"""A project laid out as Trellis lays one out, and the calls that the tests make on it."""

import json

LOGIN, BILLING = ".trellis/tasks/01-02-login", ".trellis/tasks/01-03-billing"
API, STYLE = ".trellis/spec/backend/api.md", ".trellis/spec/backend/style.md"
MARKER = "<!-- trellis-hook-injected -->"
WORKFLOW = """\
# Workflow

A block opens with [workflow-state:planning] on a line of its own.

## Phase Index

Plan, build, check. <!-- for maintainers -->

[workflow-state:no_task]
Make a task first.
[/workflow-state:no_task]

[workflow-state:planning]
Write the PRD.
[/workflow-state:planning]

[workflow-state:in_progress]
Send in the implementer.
[/workflow-state:in_progress]

[workflow-state:in_progress-inline]
Implement it yourself.
[/workflow-state:in_progress-inline]

## Phase 1: Plan

Long detail.

## Phase 2: Build

```
[workflow-state:my-status]
Only an example.
[/workflow-state:my-status]
```
"""


def row(path, **more):
    return json.dumps({"file": path, **more}) + "\n"


class Trellis:
    """A sandbox with two tasks. Claude Code's session s1 is on the first."""

    def __init__(self, sandbox):
        self.box = sandbox
        self.write(".trellis/workflow.md", WORKFLOW)
        self.write(".trellis/.gitignore", ".runtime/\n.developer\n")
        self.write(".trellis/.developer", "name=ada\ninitialized_at=2027-01-01T00:00:00\n")
        self.write(".trellis/spec/backend/index.md", "# Backend\n")
        self.write(".trellis/spec/guides/index.md", "# Guides\n")
        self.write(API, "Version every route.\n")
        self.write(STYLE, "Keep functions short.\n")
        self.add_task(LOGIN, "in_progress", "Users sign in by passkey.")
        self.add_task(BILLING, "planning", "Invoices go out monthly.")
        self.point("claude_s1", LOGIN)

    def __getattr__(self, name):
        return getattr(self.box, name)

    def add_task(self, path, status, prd):
        slug = path.rpartition("/")[2][6:]
        self.write(f"{path}/task.json", json.dumps({"id": slug, "title": f"The {slug} page", "status": status}))
        self.write(f"{path}/prd.md", prd + "\n")
        self.write(f"{path}/implement.jsonl", row(API, reason="Routes"))
        self.write(f"{path}/check.jsonl", row(STYLE))

    def point(self, key, task):
        return self.write(f".trellis/.runtime/sessions/{key}.json", json.dumps({"current_task": task}))

    def manifest(self, text):
        return self.write(f"{LOGIN}/implement.jsonl", text.encode() if isinstance(text, str) else text)

    def settings(self, text):
        return self.write(".trellis/config.yaml", text)

    def overview(self, source="startup", **fields):
        return self.event("SessionStart", source=source, **fields)

    def spawn(self, kind="trellis-implement", prompt="Go", **fields):
        """The reply, whose `context` is the prompt that the sub-agent gets."""
        reply = self.tool("Agent", {"subagent_type": kind, "prompt": prompt}, **fields)
        reply.context = reply.input["prompt"] if reply.input else ""
        return reply

    def task(self, *arguments, session="s1", env=None, **options):
        own = {"CLAUDE_CODE_SESSION_ID": session} if session else {}
        return self.hookline("task", *arguments, env=own | (env or {}), **options)
