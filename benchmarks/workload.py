"""A project of a realistic size, and calls that differ each time."""

import time

from benchmarks.timing import FLOOR, Case
from tests.sandbox import Sandbox

HARMLESS = [
    "ls -la src/module_{n}",
    "git status --short && git diff --stat HEAD~{n}",
    "cd packages/app{n} && npm test -- --run 2>&1 | tail -20",
    "grep -rn 'def handle_{n}' src --include='*.py' | head",
    "uv run pytest tests/test_{n}.py -x -q",
    "git commit -m \"$(cat <<'EOF'\nFix parser case {n}\n\nNever git push --force here.\nEOF\n)\"",
    "sed -n '{n},+40p' src/main.py",
    'for f in a{n}.json b.json; do jq . "$f" > /dev/null || echo "bad $f"; done',
]
FORBIDDEN = [
    "git push --force origin topic-{n}",
    "git push origin fix-{n} --force",
    "git commit -am 'wip {n}' && git push --force",
]
PROGRAMS = ["git", "npm", "docker", "kubectl", "terraform", "aws", "gh", "cargo", "helm", "psql"]
HANDLERS = """
@hook("pre-tool", command="terraform apply")
def only_from_main(event):
    return deny("Apply from main only.") if event.branch != "main" else None

@hook("pre-tool", tool="write", path="migrations/")
def migrations(event):
    return ask("A migration changes.")

@hook("pre-tool", tool="shell")
def not_too_many(event):
    return deny("Split this line.") if len(event.commands) > 20000 else None

@hook("pre-tool", command="git commit")
def not_on_release(event):
    return deny("Not on a release branch.") if event.branch.startswith("release/") else None

@hook("pre-tool")
def inside_the_project(event):
    return warn("That is outside the project.") if any(path.startswith("/srv/") for path in event.writes) else None
"""


def rules(count):
    """Seven in ten are on commands, two on paths and one on content."""
    for n in range(count):
        keys = f'command = "{PROGRAMS[n // 10 % 10 - n % 10]} task{n} --force|-f"'
        if n % 10 in (7, 8):
            keys = f'tool = "write"\npath = "generated{n}/**/*.py"'
        elif n % 10 == 9:
            keys = f'path = "*.ts"\ncontent = "legacyCall{n}\\\\("'
        yield f'[[rule]]\nname = "rule-{n}"\n{keys}\ndeny = "Rule {n} forbids this."\n'


def is_denial(code, output):
    return code == 2 or '"deny"' in output


def is_pass(code, output):
    return code == 0 and not is_denial(code, output)


def is_silent(code, output):
    return (code, output) == (0, "")


class Workload(Sandbox):
    def __init__(self, base, name="project", rule_count=50, init=()):
        super().__init__(base, name)
        self.env |= {f"VARIABLE_{n}": "x" * 40 for n in range(40)} | {"CLAUDE_PROJECT_DIR": str(self.root)}
        self.hookline("init", "--host", "claude", *init)
        self.config(self.read(".hookline/config.toml") + "\n".join(rules(rule_count)))
        self.handlers(HANDLERS)
        self.transcript = self.write("../transcript.jsonl", "")

    def ready(self):
        time.sleep(3)  # a file that has only just changed is read again on each call
        self.warm_up()
        return self

    def claude(self, native, **fields):
        common = {"transcript_path": str(self.transcript), "permission_mode": "default", "prompt_id": "p1"}
        return self.payload("claude", native, **common, **fields)

    def lines(self, templates, native="PreToolUse", **fields):
        def payload(n):
            tool_input = {"command": templates[n % len(templates)].replace("{n}", str(n)), "description": "Work"}
            return self.claude(native, tool_name="Bash", tool_input=tool_input, tool_use_id=f"toolu_{n}", **fields)

        return payload

    def case(self, name, payload, check=is_silent, every=1, **env):
        command = self.registered("claude", payload(0)["hook_event_name"])
        return Case(name, command, self.env | env, self.root, payload, check, every)

    def floor(self, payload=None, name=f"`sh -c '{FLOOR}'`"):
        return Case(name, FLOOR, self.env, self.root, payload or self.lines(HARMLESS))
