"""A rule's `rewrite`, advisory `run`, audit mode, and a config's `[options]`."""

import pytest

from hookline.testing import event, fire

NPM = 'command = "npm install"\nrewrite = "pnpm add"'
FORCE = 'command = "git push --force|-f"\nrewrite = "git push --force-with-lease"'
PYTEST = 'command = "pytest"\nrewrite = "uv run pytest"'
UNCHANGED, ASKED = "unchanged", "asked"
REWRITES = {
    NPM: {
        "npm install left-pad": "pnpm add left-pad",
        "echo 'npm install'  &&  npm   install x # npm install": "echo 'npm install'  &&  pnpm   add x # npm install",
        "npm i a; npm test; sudo npm install b": "pnpm add a; npm test; sudo pnpm add b",
        "npm -w install install install": "pnpm -w install add install",
        "for p in a b; do 'npm' install \"$p\"; done": 'for p in a b; do pnpm add "$p"; done',
        "bash -c 'cd web && npm install' > log": "bash -c 'cd web && pnpm add' > log",
        "CI=1 /usr/bin/npm \\\n install $(cat list)": "CI=1 pnpm \\\n add $(cat list)",
        "git commit -m 'npm install'": UNCHANGED,
        "./setup.sh": ASKED,
        "npm install x; ./setup.sh": ASKED,
        "tool=npm; $tool install x": ASKED,
        "npm $verb x": ASKED,
        "for verb in install test; do npm $verb; done": ASKED,
    },
    FORCE: {
        "git -C app push origin main -f": "git -C app push origin main --force-with-lease",
        "git push -uf origin x": "git push -u --force-with-lease origin x",
        "/usr/bin/git push -f": "/usr/bin/git push --force-with-lease",
        "git push --forc": ASKED,
    },
    PYTEST: {"pytest -q": "uv run pytest -q", "uv run --frozen pytest": UNCHANGED},
    'command = "rm -rf"\nrewrite = "trash"': {"rm -r -f a": "trash a", "rm a -vrf; ls": "trash a -v; ls"},
    'command = "git commit -m"\nrewrite = "git commit -s -m"': {"git commit -am x": "git commit -a -s -m x"},
    'command = "npm test"\nrewrite = "CI=1 npm test"': {"npm test": "CI=1 npm test", "CI=1 npm test": UNCHANGED},
    f'{NPM}\nunless.env.KEEP = "1"': {
        "KEEP=1 npm install; npm install": "KEEP=1 npm install; pnpm add",
        "KEEP=$X npm install": ASKED,
    },
}


def rule(keys):
    return f'[[rule]]\nname = "r"\n{keys}\n'


@pytest.mark.parametrize("keys", REWRITES)
def test_rewrite_replaces_only_the_matched_words(project, keys):
    project.config(rule(keys))
    project.write("setup.sh", "#!/bin/sh\nnpm install x\n", 0o755)

    def result(line):
        verdict = fire(event(shell=line, project_dir=project.root))
        if verdict.decision:
            return {"ask": ASKED}.get(verdict.decision, verdict.reason)
        return verdict.input["command"] if verdict.input else UNCHANGED

    assert {line: result(line) for line in REWRITES[keys]} == REWRITES[keys]


def test_a_rewrite_reaches_the_agent(project):
    project.config(rule(NPM))
    assert project.shell("npm install x").input == {"command": "pnpm add x"}
    assert project.tool("mcp__shell__run", {"cmd": "npm install x"}).input == {"cmd": "pnpm add x"}
    assert project.tool("PowerShell", {"command": "npm install x; dir"}).input == {"command": "pnpm add x; dir"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (rule('rewrite = "ls"'), "this rule has no `command`"),
        (rule(f'{NPM}\non = "post-tool"'), "cannot be done at post-tool"),
        (rule(f"{NPM}\ndeny = true"), "would never run"),
        (rule('command = "ls"\nrewrite = "ls | head"'), "expected plain words"),
        (rule('deny = true\nmode = "audt"'), 'Did you mean "audit"?'),
        ('[packs.safety]\nmode = "audt"', 'mode = "audit" or "enforce"'),
        ('[options.ship]\nvalues = ["env"]', "Give each with its dashes"),
        ('[options.""]\nvalues = ["-e"]', "expected the name of one program"),
    ],
)
def test_mistakes(project, config, message):
    project.config(config)
    assert message in fire(event(shell="ls", project_dir=project.root)).reason


def test_run_with_warn_is_advisory(project):
    project.config(rule('run = "test ! -e bad || { echo found; exit 1; }"\nwarn = "Look at this."'))
    assert project.shell("ls").silent
    project.write("bad", "")
    reply = project.shell("ls")
    assert (reply.decision, reply.warning.splitlines()[0], reply.warning[-5:]) == ("", "Look at this.", "found")
    project.config(rule('run = "no-such-linter"\nwarn = "Look at this."'))
    reply = project.shell("ls")
    assert (reply.decision, "is not installed" in reply.warning) == ("", True)


@pytest.mark.slow
def test_audit_mode_changes_nothing_and_is_recorded(both):
    both.config("""
        [packs.safety]
        mode = "audit"
        [hook."pre-tool/broken.sh"]
        mode = "audit"
        [[rule]]
        name = "new"
        command = "git push"
        halt = "Not <yet>."
        mode = "audit"
    """)
    both.script("pre-tool/broken.sh", "exit 1")
    both.handlers('hook("pre-tool", name="edit", mode="audit")(lambda event: rewrite(command="ls"))')
    assert both.shell("git push --force origin main").silent
    [record] = both.journal(1, "--verdict", "audit")
    would = {hook["name"]: hook["would"] for hook in record["hooks"] if "would" in hook}
    expected = {"new": "halt", "safety.force-push": "deny", "guards.edit": "rewrite", "pre-tool/broken.sh": "deny"}
    assert (record["verdict"], record["outcome"], would) == ("pass", "audited", expected)
    if not both.warm:
        assert "new: AUDIT, would halt" in both.hookline("log", "--outcome", "audited").stdout
        assert "<b>new</b> would halt (audit). Not &lt;yet&gt;." in both.hookline("report", "-o", "-").stdout
        assert "audit: would deny" in both.hookline("fire", "--shell", "git push").stdout


def test_an_audited_hook_does_not_keep_others_from_deciding(project):
    project.config(rule('deny = "a"\nmode = "audit"') + '[[rule]]\nname = "s"\nask = "b"')
    assert fire(event(shell="ls", project_dir=project.root))[:3] == ("ask", "b", ("s",))


def test_a_config_adds_to_the_tables_of_options(project):
    def decisions(*lines):
        return [fire(event(shell=line, project_dir=project.root)).decision for line in lines]

    lines = "ship --env prod deploy", "ship --fast status deploy", "ship --in live deploy", "ship --in ../x deploy"
    guard = rule('command = "ship deploy"\ncwd = "**"\ndeny = true')
    options = '[options.ship]\nvalues = ["--env"]\nswitches = ["--fast"]\nchdir = ["--in"]\n'
    project.config(f'{guard}ignores = "{lines[1]}"\n{options}')
    assert decisions(*lines) == ["deny", "", "deny", ""]
    assert project.hookline("test").stdout == "1 passed, 0 failed\n"
    project.config(guard)
    project.write(".hookline/config.local.toml", options + rule('warn = "w"'))
    assert decisions(*lines) == ["ask"] * 4  # one config's rows do not reach the hooks of another


def test_fire_takes_any_tool(project):
    project.config(rule('input.sql = "drop"\ndeny = true') + '[[rule]]\nname = "s"\ndomain = "a.example"\nask = true')
    query = ["fire", "--tool", "mcp__db__query", "--input"]
    assert project.hookline_json(*query, '{"sql": "drop table a"}', "--host", "gemini")["decision"] == "deny"
    assert "not valid JSON" in project.hookline(*query, "{sql}", code=2).stderr
    fetched = fire(
        event(tool="web_fetch", input={"prompt": "https://a.example"}, host="gemini", project_dir=project.root)
    )
    assert fetched.decision == "ask"
