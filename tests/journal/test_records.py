"""What a record says of a call: how it ended, its arguments and its warnings."""

import base64
import random

from hookline.journal import store

ASK = '[[rule]]\nname = "careful"\ncommand = "make"\nask = "Sure?"\n'


def outcomes(project, count, *filters):
    return [record["outcome"] for record in project.journal(count, *filters)]


def test_an_ask_is_asked_or_waits_and_is_approved(project):
    project.config(ASK)
    project.shell("make")
    project.shell("make", "codex")
    approval = project.journal(2)[1]["approval"]
    project.hookline("approve", approval)
    project.shell("make", "codex")
    assert outcomes(project, 4) == ["asked", "waiting", "manual", "approved"]
    assert outcomes(project, 1, "--outcome", "approved") == ["approved"]
    shown = project.hookline("log").stdout
    assert all(text in shown for text in ("waiting   make", "approved  make", f"hookline approve {approval}"))
    blocked, _, rest = project.hookline("report", "--output", "-").stdout.partition("What was approved or let go")
    assert ">approved<" not in blocked.partition("What was blocked")[2]
    assert ">approved<" in rest


def test_a_stop_that_was_let_go(project):
    project.handlers('hook("post-response")(lambda event: deny("Tests fail."))')
    for count in range(1, 5):
        project.event("Stop")
        records = project.journal(count)
    assert [record["outcome"] for record in records] == ["sent-back"] * 3 + ["let-go"]
    assert "let the agent stop" in records[-1]["warnings"][0]


def patch(project, *names):
    files = "".join(f"*** Add File: {name}\n+x\n" for name in names)
    return project.tool("apply_patch", {"command": f"*** Begin Patch\n{files}*** End Patch"}, "codex")


def test_every_file_of_a_patch_ends_as_the_patch_did(project):
    project.handlers("""
        hook("pre-tool", path="denied")(lambda event: deny("No."))
        hook("pre-tool", path="asked")(lambda event: ask("Sure?"))
        hook("pre-tool", path="allowed")(lambda event: allow())
        hook("pre-tool", path="changed")(lambda event: rewrite(content="y"))
    """)
    for count, name in enumerate(["denied", "asked", "allowed", "changed"], 1):
        patch(project, "plain", name)
        found = outcomes(project, 2 * count)
    assert found == ["blocked"] * 2 + ["waiting"] * 2 + ["pass", "allow-dropped"] + ["rewrite-blocked"] * 2


def test_a_rewrite_an_allow_and_feedback(project):
    project.handlers("""
        hook("pre-tool", command="a")(lambda event: rewrite(command="b"))
        hook("pre-tool", command="c")(lambda event: allow())
        hook("post-tool")(lambda event: deny("Format it."))
    """)
    project.shell("a")
    project.shell("c")
    project.shell("d", event="post-tool")
    assert sorted(outcomes(project, 3)) == ["allowed", "feedback", "rewritten"]


def test_records_without_an_outcome_are_given_one(project):
    old = {"v": 1, "id": "a", "time": 1798800000, "host": "codex", "session": "s"}
    rows = [
        ("pre-tool", {"verdict": "ask", "reply": "deny"}, "waiting"),
        ("pre-tool", {"verdict": "ask", "reply": "pass"}, "approved"),
        ("pre-tool", {"verdict": "pass", "reply": "deny"}, "blocked"),
        ("pre-tool", {"verdict": "deny"}, "blocked"),
        ("pre-tool", {"verdict": "ask"}, "ask"),
        ("post-response", {"verdict": "deny", "reply": "pass"}, "let-go"),
    ]
    store.append(str(project.root), [old | {"event": event} | fields for event, fields, _ in rows])
    assert [line.split()[-1] for line in project.hookline("log").stdout.splitlines()] == [row[2] for row in rows]
    assert ">let-go<" in project.hookline("report", "--output", "-").stdout


def test_urls_arguments_and_warnings_are_kept_without_secrets_or_contents(project):
    project.handlers('hook("pre-tool", tool="mcp")(lambda event: warn("This is production.\\nPRIVATE"))')
    project.tool("WebFetch", {"url": "https://example.com/a?token=PRIVATE", "prompt": "PRIVATE"})
    project.journal(1)
    project.tool("WebSearch", {"query": "hook engines"})
    project.journal(2)
    arguments = {
        "sql": "drop table\nusers",
        "options": {"dryRun": False, "apiKey": "PRIVATE", "args": ["--token", "PRIVATE"]},
        "files": [{"name": "a", "newText": "PRIVATE"}],
        "unknown": "PRIVATE\nlines",
    }
    project.tool("mcp__db__query", arguments)
    fetch, _, query = project.journal(3)
    assert fetch["urls"] == ["https://example.com/a?token=•••"]
    assert query["arguments"] == {
        "sql": "drop table\nusers",
        "options.dryRun": "False",
        "options.apiKey": "•••",
        "options.args": "--token •••",
        "files.0.name": "a",
        "files.0.newText": "(7 characters)",
        "unknown": "(13 characters)",
    }
    for shown in project.hookline("log").stdout, project.hookline("report", "--output", "-").stdout:
        assert all(text in shown for text in ("example.com/a", "hook engines", "sql=drop table", "This is production."))
        assert "PRIVATE" not in shown


def test_a_secret_in_an_exception_or_printed_line_by_line_is_not_kept(both):
    key_lines = base64.encodebytes(random.Random(1).randbytes(57 * 20)).decode().split()
    both.write("lines", "\n".join(key_lines))
    both.env["DEPLOY_TOKEN"] = "swordfish"
    both.handlers("""
        import os

        @hook("pre-tool")
        def leaky(event):
            for line in open(event.project_dir + "/lines"):
                print(line.strip())
            raise RuntimeError("refused: " + os.environ["DEPLOY_TOKEN"])
    """)
    both.shell("ls")
    assert "refused: •••" in both.journal(1)[0]["hooks"][0]["error"]
    assert [secret for secret in ["swordfish", *(line[20:32] for line in key_lines)] if secret in both.log] == []
