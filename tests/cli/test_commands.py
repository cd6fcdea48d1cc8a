import textwrap

import pytest

RULE = """
    # Keep this comment.
    [[rule]]
    name = "no-publish"
    command = "npm publish"
    deny = "CI publishes."
    matches = ["cd app && npx npm publish"]
    ignores = ["echo npm publish"]
"""


def test_init_finds_the_agents_and_says_what_is_left(bare):
    (bare.root / ".codex").mkdir()
    (bare.home / ".gemini").mkdir()
    output = bare.hookline("init", cwd=bare.write("src/a", "").parent).stdout
    assert sorted(path.name for path in bare.root.glob(".*")) == [".codex", ".gemini", ".git", ".hookline"]
    assert "approve the hooks in its review" in output
    assert "trust the folder" in output
    bare.hookline("uninstall")
    assert sorted(path.name for path in bare.root.glob(".*")) == [".codex", ".git"]


def test_init_that_finds_no_agent_registers_the_most_used_and_names_the_others(bare):
    output = bare.hookline("init").stdout
    most_used = [".claude", ".codex", ".gemini", ".git", ".hookline"]
    assert sorted(path.name for path in bare.root.glob(".*")) == most_used
    assert "run `hookline init --host NAME`. The names are: cursor, copilot, " in output
    assert "No agent was found" not in bare.hookline("init", "--host", "qwen").stdout
    assert sorted(path.name for path in bare.root.glob(".*")) == [*most_used, ".qwen"]
    assert "run `hookline init --user --host NAME`" in bare.hookline("init", "--user").stdout


def test_a_dry_run_changes_nothing(bare):
    assert '+    "PreToolUse": [' in bare.hookline("init", "--dry-run").stdout
    assert [path.name for path in bare.root.iterdir()] == [".git"]


def test_init_refuses_the_home_folder_and_an_unknown_pack(bare):
    assert "is not a project" in bare.hookline("init", cwd=bare.home, code=1).stderr
    assert 'Did you mean "safety"?' in bare.hookline("init", "--pack", "safty", code=1).stderr


def test_init_does_not_bring_back_a_pack_that_was_removed(project):
    project.hookline("init")
    assert project.read(".hookline/config.toml") == ""


@pytest.mark.parametrize("command", ["list", "fire", "test", "off", "approve x", "disable x", "worker status"])
def test_outside_a_project(bare, command):
    assert "Run `hookline init`" in bare.hookline(*command.split(), code=1).stderr


def test_list(project):
    project.config(RULE)
    project.handlers('print("noise")\n@hook("post-tool", tool="write")\ndef tidy(event): ...')
    project.script("pre-tool/old.sh.disabled", "exit 2")
    assert project.hookline("list").stdout == textwrap.dedent("""\
        EVENT      HOOK             KIND     STATE  MATCHES
        pre-tool   no-publish       rule     on     command="npm publish"
        pre-tool   pre-tool/old.sh  script   off
        post-tool  guards.tidy      handler  on     tool="write"
    """)
    assert [hook["enabled"] for hook in project.hookline_json("list")["hooks"]] == [True, False, True]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_disable_and_enable(project, newline):
    text = ("\ufeff" + textwrap.dedent(RULE)).replace("\n", newline).encode()
    file = project.config(text)
    project.hookline("disable", "no-publish")
    assert project.shell("npm publish").silent
    project.hookline("enable", "no-publish")
    assert project.shell("npm publish").decision == "deny"
    assert file.read_bytes().split() == text.split()
    assert file.read_bytes().count(b"\r\n") == (file.read_bytes().count(b"\n") if newline == "\r\n" else 0)
    assert 'Did you mean "no-publish"?' in project.hookline("disable", "no-pub", code=1).stderr


def test_enable_renames_a_disabled_script(project):
    project.script("pre-tool/a.sh.disabled", "exit 2")
    project.hookline("enable", "pre-tool/a.sh")
    assert project.shell("ls").decision == "deny"


def test_fire_shows_the_commands_and_who_said_what(project):
    project.config(RULE + '[[rule]]\nname = "hint"\ncontext = "\\u001b[2J"')
    assert project.hookline("fire", "pre-tool", "--shell", "cd /tmp && touch ran $X; sudo npm publish").stdout == (
        "Commands found:\n"
        "  cd /tmp\n"
        "  touch ran <$X>  (in /tmp)\n"
        "  sudo npm publish  (in /tmp)\n"
        "  npm publish  (in /tmp)\n"
        "Hooks that ran:\n"
        "  no-publish  deny  CI publishes.\n"
        "Verdict:\n"
        "  deny  no-publish\n"
    )
    assert "hint  context  \\x1b[2J" in project.hookline("fire", "--file", "a.py").stdout
    assert project.hookline_json("fire", "--shell", "ls")["decision"] == "pass"


def test_fire_keeps_deadlines_and_explains_misuse(project):
    project.handlers('import time\nhook("pre-prompt", timeout=0.2)(lambda event: time.sleep(60))')
    assert "timed out after 0.2 s" in project.hookline("fire", "pre-prompt", "--prompt", "hi").stdout
    assert "Give --shell" in project.hookline("fire", "pre-tool", code=1).stderr
    assert 'Did you mean "pre-tool"?' in project.hookline("fire", "pretool", code=1).stderr


def test_test_runs_each_rules_examples(project):
    more = """
        [[rule]]
        name = "keys"
        path = "*.key"
        branch = "release"
        run = "touch ran"
        matches = ["a/b.key", "cat b.key"]
        ignores = ["b.txt"]
        [[rule]]
        name = "prompts"
        on = "pre-prompt"
        prompt = "drop"
        warn = "Careful"
        matches = ["drop it"]
    """
    project.config(RULE + more)
    assert project.hookline("test").stdout == "6 passed, 0 failed\n"
    assert not (project.root / "ran").exists()
    project.config(RULE.replace("echo npm", "env npm"))
    output = project.hookline("test", code=1).stdout
    assert output == "no-publish: should ignore, but does not: env npm publish\n1 passed, 1 failed\n"
