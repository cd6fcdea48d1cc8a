"""Each event, each kind of hook and each command, small and large."""

import base64
import json
import random
import time
from pathlib import Path

from benchmarks.timing import Case, against_floor, race, table
from benchmarks.workload import FORBIDDEN, HARMLESS, Workload, is_denial, is_pass
from hookline.model.event_types import EVENTS
from tests.sandbox import HOOKLINE

RESULT = {"stdout": "ok\n" * 40, "stderr": "", "interrupted": False}


def events(base):
    """Each with a handler that looks at what is costly to find."""
    project = Workload(base)
    names = [name for name, event_type in EVENTS.items() if event_type.sent_by_agents]
    source = f"for name in {names}: hook(name)(lambda event: (event.exit_code, event.response_tokens) and None)"
    project.handlers(source + '\nhook("pre-prompt", prompt="brief")(lambda event: context("word " * 1600))', "all")
    project.hookline("init")  # it registers the events that only some projects use
    user = {"type": "user", "promptId": "old", "timestamp": "2027-01-01T00:00:00Z", "message": "x" * 2000}
    said = {"type": "assistant", "message": {"id": "m", "usage": {"output_tokens": 5}, "content": "x" * 2000}}
    project.transcript.write_text("".join(json.dumps(row) + "\n" for row in [user, said] * 12_000))
    project.ready()

    def end_of_turn(n):
        asked = user | {"promptId": f"p{n}", "timestamp": f"2027-01-01T00:00:00.{n:03}Z"}
        with project.transcript.open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in [asked, said] * 10)
        return project.claude("Stop") | {"prompt_id": f"p{n}"}

    def plain(name, native, check=None, **fields):
        return project.case(name, lambda n: project.claude(native, **fields), *filter(None, [check]))

    def write(n):
        tool_input = {"file_path": f"{project.root}/src/file{n}.ts", "content": "const a = 1;\n" * 150}
        return project.claude("PreToolUse", tool_name="Write", tool_input=tool_input)

    cases = [
        plain("session-start", "SessionStart", source="startup"),
        plain("pre-prompt", "UserPromptSubmit", prompt="Fix the bug"),
        plain("pre-prompt, adding 8 KB of context", "UserPromptSubmit", is_pass, prompt="brief me"),
        project.case("pre-tool, a shell line", project.lines(HARMLESS)),
        project.case("pre-tool, a 2 KB write", write),
        project.case("post-tool", project.lines(HARMLESS, "PostToolUse", tool_response=RESULT)),
        project.case("post-tool and on-error", project.lines(HARMLESS, "PostToolUseFailure", error="Exit code 1")),
        project.case("post-response, tokens from a 50 MB transcript", end_of_turn),
        plain("subagent-start", "PreToolUse", tool_name="Agent", tool_input={"prompt": "Go"}),
        plain("subagent-stop", "SubagentStop", agent_type="general-purpose"),
        plain("pre-compact", "PreCompact", trigger="auto"),
        plain("notification", "Notification", message="Waiting"),
        plain("session-end", "SessionEnd", reason="other"),
    ]
    against_floor(project.floor(), cases, 200)
    project.stop_workers()


def hooks(base):
    plain, script, run, background, many = (
        Workload(base, name, count) for name, count in zip("abcde", (50, 50, 50, 50, 1000), strict=True)
    )
    file = script.script("pre-tool/a.sh", "cat >/dev/null")
    background.script("pre-tool/a.sh", "cat >/dev/null")
    background.config(background.read(".hookline/config.toml") + '[hook."pre-tool/a.sh"]\nbackground = true')
    run.config(run.read(".hookline/config.toml") + '[[rule]]\nname = "check"\nrun = "cat"')
    for project in plain, script, run, background, many:
        project.ready()
    cases = [
        plain.case("50 rules, 5 handlers and the safety pack", plain.lines(HARMLESS)),
        Case("a script, run directly", str(file), script.env, script.root, script.lines(HARMLESS)),
        script.case("with that script as a hook", script.lines(HARMLESS)),
        background.case("with that script in the background", background.lines(HARMLESS), every=7),
        run.case("with a rule that has `run`", run.lines(HARMLESS)),
        many.case("with 1,000 rules, pass", many.lines(HARMLESS)),
        many.case("with 1,000 rules, deny", many.lines(FORBIDDEN), is_denial),
        plain.case("one-shot, 50 rules", plain.lines(HARMLESS), every=7, HOOKLINE_WORKER="0"),
        script.case("one-shot, with that script", script.lines(HARMLESS), every=7, HOOKLINE_WORKER="0"),
        many.case("one-shot, 1,000 rules", many.lines(HARMLESS), every=7, HOOKLINE_WORKER="0"),
    ]
    against_floor(plain.floor(), cases, 300)
    plain.stop_workers()


def installs(base):
    """An agent starts both entries at once. Whichever is first does the work, and the other waits for its answer."""
    project = Workload(base)
    project.hookline("init", "--user", "--host", "claude")
    project.hookline("trust", "--yes")
    project.ready().warm_up(user=True)
    own, users = (project.registered("claude", "PreToolUse", user) for user in (False, True))
    cases = [project.case(name, project.lines([f"{line} # {name}" for line in HARMLESS])) for name in "abc"]
    names = ("the project's entry", "the user's entry", "both at once")
    for case, name, command in zip(cases, names, (own, users, own), strict=True):
        case.name, case.command = name, command
    cases[2].beside = (users,)
    twice = project.floor(name="the floor, twice at once")
    twice.beside = (twice.command,)
    against_floor(project.floor(), [*cases[:2], twice, cases[2]], 300)
    project.stop_workers()


def sizes(base):
    project = Workload(base).ready()

    def write(size):
        tool_input = {"file_path": f"{project.root}/big.ts", "content": 'const é = { a: "b" };\n' * (size // 31)}
        text = json.dumps(project.claude("PreToolUse", tool_name="Write", tool_input=tool_input))
        return lambda n: text

    def shell(line):
        text = json.dumps(project.lines([line])(0))
        return lambda n: text

    def image(size):
        result = [{"type": "image", "data": base64.b64encode(random.Random(0).randbytes(size * 3 // 4)).decode()}]
        fields = {"tool_name": "mcp__browser__screenshot", "tool_input": {}, "tool_response": result}
        text = json.dumps(project.claude("PostToolUse", **fields))
        return lambda n: text

    def heredoc(lines):
        return "cat > big.txt <<'EOF'\n" + "some line of text here\n" * lines + "EOF"

    def copies(count):
        return "; ".join(f"cp a{n} b{n}" for n in range(count))

    payloads = {
        "a 1 MB write": write(10**6),
        "a 10 MB write": write(10**7),
        "a 1 MB heredoc": shell(heredoc(42_000)),
        "a 10 MB heredoc": shell(heredoc(420_000)),
        "a 2 MB image in a tool's result": image(2 * 10**6),
        "a line of 100 commands": shell(copies(100)),
        "a line of 1,000 commands": shell(copies(1000)),
        "1,000 commands after a 1 MB heredoc": shell(f"{heredoc(42_000)}\n{copies(1000)}"),
    }
    small, pairs = project.floor(), []
    for name, payload in payloads.items():
        command = project.registered("claude", json.loads(payload(0))["hook_event_name"])
        pairs.append((Case(name, command, project.env, project.root, payload, is_pass), project.floor(payload)))
    race([small, *(case for pair in pairs for case in pair)], 40)
    rows = [[case.name, case.median, cat.median, case.median / small.median] for case, cat in pairs]
    table(["", "median ms", "`cat` on the same, ms", "times the floor"], rows)
    project.stop_workers()


def find(base):
    """Lines that hand what `find` finds to another command, in a tree of 130,000 entries outside the project."""
    project = Workload(base).ready()
    for n in range(12_000):
        folder = base / f"tree/{n // 200}/{n // 10 % 20}/{n % 10}"
        folder.mkdir(parents=True)
        for number in range(10):
            (folder / f"{number}.py").touch()
        if n % 10 == 0:
            (folder / "build.log").touch()
    ends = ["-name '*.log' | xargs rm", "-type f | xargs grep TODO", "-name '*.py' | xargs sed -i s/a/b/"]
    cases = [project.case(f"`find TREE {end}`", project.lines([f"find {base}/tree {end}"]), is_pass) for end in ends]
    race(cases, 3, warm_ups=0)
    table(["", "median s"], [[case.name.replace("|", "\\|"), case.median / 1000] for case in cases])
    project.stop_workers()


def idle(base):
    project = Workload(base).ready()
    race([project.case("", project.lines(HARMLESS))], 500)
    pids = [worker[key] for worker in project.workers() for key in ("pid", "runner")]

    def total(file, field):
        lines = (line for pid in pids for line in Path(f"/proc/{pid}/{file}").read_text().splitlines())
        return sum(int(line.split()[1]) for line in lines if line.startswith(field)) / 1000

    def cpu():
        return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids) / 1e6

    time.sleep(1)
    before = cpu()
    time.sleep(20)
    rows = [
        ["resident memory, both processes, MB", total("status", "VmRSS:")],
        ["counting shared pages once, MB", total("smaps_rollup", "Pss:")],
        ["CPU in 20 s, ms", cpu() - before],
    ]
    table(["an idle worker, after 500 calls", ""], rows)
    project.stop_workers()


def commands(base):
    small, large = Workload(base, "small"), Workload(base, "large", 1000)
    lines = ["--version", "init --host claude", "list", "test", "fire pre-tool --shell ls", "worker status"]
    lines += ["doctor", "log", "replay", "report"]
    lines += ["disable rule-1 && {} enable rule-1", "off && {} on"]
    for project, count in (small, 100), (large, 10_000):
        race([project.ready().case("", project.lines(HARMLESS))], count, pause=0.001)
    pairs = [
        [
            Case(line, f"{{}} {line}".replace("{}", str(HOOKLINE)), project.env, project.root)
            for project in (small, large)
        ]
        for line in lines
    ]
    race([case for pair in pairs for case in pair], 3)
    rows = [[f"`{a.name.replace('{} ', '')}`", round(a.median), round(b.median)] for a, b in pairs]
    table(["`hookline`", "50 rules and 100 recorded calls, ms", "1,000 and 10,000, ms"], rows)


SECTIONS = {section.__name__: section for section in (events, hooks, installs, sizes, find, idle, commands)}
