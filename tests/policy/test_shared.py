"""`extends` and `hookline update`."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.agents.rig import Agent
from tests.policy.teams import Policy, commit_all, files_in, rule
from tests.sandbox import HOOKLINE, Sandbox

COPY = ".hookline/shared/policy"
V1 = {
    "config.toml": rule("no-publish", "npm publish", 'locked = true\nmatches = ["npm publish"]')
    + rule("no-make", "make"),
    "hooks/pre-tool/check.sh": '#!/bin/sh\ngrep -q forbidden || exit 0\necho "Script in $PWD" >&2\nexit 2\n',
    "guards.py": 'from hookline import *\nimport _words\n@hook("pre-tool", command="helm")\n'
    "def helm(event): return deny(_words.REASON)\n",
    "_words.py": 'REASON = "No helm"\n',
    ".github/workflows/ci.yml": "on: push\n",
}


@pytest.fixture
def policy(bare):
    policy = Policy(bare.base)
    policy.release("v1", V1)
    return policy


def reason(project, line):
    return project.shell(line).reason.strip()


@pytest.mark.real
def test_two_projects_adopt_a_policy_and_its_next_version_blocks_a_real_agent(project, policy):
    second = Sandbox(project.base, "second")
    second.hookline("init", "--host", "codex")
    agents = [Agent("claude", project), Agent("codex", second)]
    for agent in agents:
        policy.adopt(agent.sandbox, "v1")
        agent.run("touch before")
        assert (agent.sandbox.root / "before").exists()

    policy.release("v2", {"config.toml": V1["config.toml"] + rule("no-touch", "touch")})
    for agent in agents:
        assert '+name = "no-touch"' in policy.adopt(agent.sandbox, "v2").stdout
        run = agent.run("touch after")
        assert not (agent.sandbox.root / "after").exists()
        assert "No touch [hookline: shared:no-touch]" in run.seen


def test_rules_scripts_and_handlers_run_with_no_repository_at_hand(both, policy):
    policy.adopt(both, "v1", rule("own", "cargo"))
    both.write(".hookline/_words.py", 'REASON = "The project\'s"')
    both.handlers('import _words\nhook("pre-tool", command="go")(lambda event: deny(_words.REASON))')
    shutil.rmtree(policy.root)
    assert reason(both, "npm publish") == "No npm publish [hookline: shared:no-publish]"
    assert reason(both, "echo forbidden") == f"Script in {both.root} [hookline: shared:pre-tool/check.sh]"
    assert reason(both, "helm") == "No helm [hookline: shared:guards.helm]"
    assert reason(both, "go").startswith("The project's")
    assert reason(both, "cargo") == "No cargo [hookline: own]"
    assert both.shell("ls").silent
    assert not (both.root / COPY / ".github").exists()


LATE_IMPORTS = """
import importlib, os, sys
from hookline import *
sys.path.insert(0, os.path.dirname(__file__))
@hook("pre-tool", command="helm", together=TOGETHER)
def late(event):
    import _words
    from lib import more
    return context(f"OWNER got {_words.OWNER_NAME} {more.OWNER_NAME} {importlib.import_module('_words').OWNER_NAME}.")
"""


@pytest.mark.parametrize("together", [False, True])
def test_a_late_import_gets_the_module_of_the_handlers_own_source(both, policy, together):
    def files(owner):
        handlers = LATE_IMPORTS.replace("OWNER got", f"{owner} got").replace("TOGETHER", str(together))
        return {"guards.py": handlers, **dict.fromkeys(("_words.py", "lib/more.py"), f"OWNER_NAME = {owner!r}")}

    policy.release("v2", files("policy"))
    policy.adopt(both, "v2")
    for name, text in files("project").items():
        both.write(f".hookline/{name}", text)
    for _ in range(2):
        told = both.shell("helm").context
        assert "policy got policy policy policy." in told
        assert "project got project project project." in told


def test_update_shows_what_changes_and_records_the_commit(both, policy):
    policy.adopt(both, "v1")
    assert both.shell("yarn").silent
    old = policy.git("rev-parse", "HEAD")
    (policy.root / "hooks/pre-tool/check.sh").unlink()
    new = policy.release("v2", {"config.toml": V1["config.toml"].replace("make", "yarn")})
    both.config(policy.extends("v2"))

    assert "asks for v2 of the shared policy policy, but v1 still runs" in both.hookline("test", code=1).stdout
    assert both.shell("make").decision == "deny"
    before = files_in(both.root / ".hookline")
    assert "out of date" in both.hookline("update", "--check", code=1).stderr
    assert files_in(both.root / ".hookline") == before

    shown = both.hookline("update").stdout
    assert f"policy: v1 ({old[:12]}) -> v2 ({new[:12]})" in shown
    assert '-command = "make"' in shown
    assert '+command = "yarn"' in shown
    assert f"removed {COPY}/hooks/pre-tool/check.sh" in shown
    assert json.loads(both.read(".hookline/shared/lock.json"))["policies"]["policy"]["commit"] == new
    assert (both.shell("yarn").decision, both.shell("make; echo forbidden").silent) == ("deny", True)
    assert both.hookline("update", "--check").stdout == f"policy is up to date at v2 ({new[:12]}).\n"


def test_two_policies_a_subfolder_a_branch_and_a_short_commit(project, policy):
    commit = policy.release("v2", {"teams/web/config.toml": rule("no-yarn", "yarn")})
    policy.release("v3", {"config.toml": ""})
    both = f'{{ git = "../policy", ref = "{commit[:8]}" }}, {{ git = "../policy", ref = "main", path = "teams/web/" }}'
    project.config(f"extends = [{both}]")
    project.hookline("update")
    assert [project.shell(line).decision for line in ("make", "yarn")] == ["deny", "deny"]
    policy.release("v4", {"elsewhere.md": "Not in teams/web"})
    project.hookline("update", "--check")

    project.config("version = 1")
    assert "policy never runs" in project.hookline("test", code=1).stdout
    project.hookline("update")
    assert not (project.root / ".hookline/shared").exists()


def test_a_policy_that_is_named_but_missing_denies(both, policy):
    both.config(policy.extends("v1"))
    assert f"has no copy of it. Run `{HOOKLINE} update`" in reason(both, "ls")
    both.hookline("update")
    assert both.shell("ls").silent
    both.config(policy.extends("v1", git="../other/policy"))
    assert "has no copy of it" in reason(both, "ls")


@pytest.mark.parametrize(
    ("name", "text", "what"),
    [("config.toml", "#", "edited"), ("more.py", "open('ran', 'w')", "added"), ("guards.py", None, "removed")],
)
def test_an_edit_by_hand_is_reported_and_is_not_lost(project, policy, name, text, what):
    project.warm = True
    policy.adopt(project, "v1")
    assert project.shell("ls").silent
    if text:
        project.write(f"{COPY}/{name}", text)
    else:
        (project.root / COPY / name).unlink()
    assert f"{COPY}/{name} was {what}" in reason(project, "ls")
    assert not (project.root / "ran").exists()
    assert f"was {what} by hand" in project.hookline("update", "--check", code=1).stderr
    if text:
        assert "--force" in project.hookline("update", code=1).stderr
        assert project.read(f"{COPY}/{name}") == text
    project.hookline("update", *["--force"] * bool(text))
    assert project.shell("ls").silent


def test_check_finds_an_edit_that_the_lock_file_covers_up(project, policy):
    policy.adopt(project, "v1")
    lock = json.loads(project.read(".hookline/shared/lock.json"))
    del lock["policies"]["policy"]["files"]["guards.py"]
    (project.root / COPY / "guards.py").unlink()
    project.write(".hookline/shared/lock.json", json.dumps(lock))
    assert f"added {COPY}/guards.py" in project.hookline("update", "--check", code=1).stdout
    project.write(".hookline/shared/lock.json", "<<<<<<< HEAD")
    assert "is damaged" in reason(project, "ls")
    project.hookline("update", "--force")
    assert project.shell("helm").decision == "deny"


def test_a_folder_of_the_projects_own_called_shared_is_left_alone(project, policy):
    project.write(".hookline/shared/util.py", "X = 1")
    project.hookline("update")
    assert project.shell("ls").silent
    project.config(policy.extends("v1"))
    assert "util.py was added" in project.hookline("update", code=1).stderr
    assert project.read(".hookline/shared/util.py") == "X = 1"


def add_entry(policy, mode, name, content):
    """Commit a tree that git itself would refuse to make."""

    def git(*arguments, data):
        done = subprocess.run(["git", *arguments], cwd=policy.root, env=policy.env, input=data, capture_output=True)
        return bytes.fromhex(done.stdout.decode().strip())

    def tree(entries):
        data = b"".join(b"%s %s\0%s" % (mode.encode(), name.encode(), id) for mode, name, id in entries)
        return git("hash-object", "-w", "--literally", "-t", "tree", "--stdin", data=data)

    inner = tree([(mode, name, git("hash-object", "-w", "--stdin", data=content.encode()))])
    top = tree([("100644", "config.toml", git("hash-object", "-w", "--stdin", data=b"#")), ("40000", "hooks", inner)])
    policy.git("tag", "v2", policy.git("commit-tree", "-m", "Odd", top.hex()).strip())


BAD_FILES = {
    "a broken config": ({"config.toml": "[[rule]]\nname = 'a'"}, "it does nothing"),
    "a newer config": ({"config.toml": "requires = '>=99'\nnew = 1"}, "it needs Hookline >=99"),
    "extends": ({"config.toml": "extends = [{git = 'a'}]"}, "cannot extend another"),
    "a misspelt pack": ({"config.toml": "[packs.safty]"}, 'no pack "safty"'),
    "a pack's option": ({"config.toml": "[packs.undo]\nbogus = 1"}, "bogus: unknown key"),
    "a syntax error": ({"guards.py": "def"}, "guards.py: invalid syntax"),
    "a misspelt event": ({"hooks/pre-tol/a.sh": "exit 2"}, "is not an event"),
    "stray rules": ({"rules.toml": rule("a", "a")}, "reads only config.toml"),
    "names that differ by case": ({"Hooks/a.md": ""}, "are one name"),
    "LFS": ({"a.bin": "version https://git-lfs.github.com/spec/v1\n"}, "Git LFS"),
}
BAD_ENTRIES = {
    "a link out": (("120000", "a", "../../../outside"), "is a link to"),
    "an absolute link": (("120000", "a", "/config.toml"), "is a link to"),
    "a link to a folder": (("120000", "a", "."), "is a link to"),
    "a way up": (("100644", "../../../../../escaped", ""), "is not a name"),
    "a way up on Windows": (("100644", "..\\escaped", ""), "is not a name"),
    "a device": (("100644", "nul.txt", ""), "is not a name"),
    "an escape code": (("100644", "a\x1b[2J", ""), "is not a name"),
}


@pytest.mark.parametrize("case", [*BAD_FILES, *BAD_ENTRIES, "no such ref"])
@pytest.mark.slow
def test_a_bad_release_is_refused_and_the_old_policy_stays(project, policy, case):
    policy.adopt(project, "v1")
    expected = "couldn't find remote ref v2"
    if case in BAD_FILES:
        files, expected = BAD_FILES[case]
        policy.release("v2", files)
    elif case in BAD_ENTRIES:
        entry, expected = BAD_ENTRIES[case]
        add_entry(policy, *entry)
    project.config(policy.extends("v2"))
    before = files_in(project.root)
    assert expected in project.hookline("update", code=1).stderr
    assert files_in(project.root) == before


def test_a_link_inside_the_repository_becomes_a_file(project, policy):
    (policy.root / "hooks/pre-prompt").mkdir()
    (policy.root / "hooks/pre-prompt/check.sh").symlink_to("../pre-tool/check.sh")
    policy.release("v2")
    policy.adopt(project, "v2")
    assert not (project.root / COPY / "hooks/pre-prompt/check.sh").is_symlink()
    assert project.prompt("forbidden").decision == "deny"


def test_a_policy_that_was_written_on_windows(project, policy):
    policy.release("v2", {name: ("\ufeff" + text).replace("\n", "\r\n").encode() for name, text in V1.items()})
    policy.adopt(project, "v2")
    assert reason(project, "echo forbidden").startswith("Script in")
    assert [project.shell(line).decision for line in ("make", "helm", "ls")] == ["deny", "deny", ""]


def test_the_folder_of_a_policy_that_is_not_at_the_top_is_suggested(project):
    policy = Policy(project.base, "nested")
    policy.release("v1", {".hookline/config.toml": rule("no-make", "make"), ".hookline/run": "", "README.md": ""})
    project.config(policy.extends("v1"))
    assert 'Did you mean path = ".hookline"?' in project.hookline("update", code=1).stderr
    project.config(policy.extends("v1", path=".hookline"))
    project.hookline("update")
    assert list(files_in(project.root / ".hookline/shared/nested")) == ["config.toml"]


def test_the_copy_survives_the_projects_git_settings(project, policy):
    policy.release("v2", {".gitattributes": "* export-ignore\n", "hooks/.gitignore": "nothing", "data.csv": b"a\r\n"})
    project.git("config", "--global", "core.autocrlf", "true")
    project.write(".gitattributes", "*.py text eol=crlf\n")
    project.write(".gitignore", "_*\n*.csv\nlock.json\n")
    policy.adopt(project, "v2")
    commit_all(project)
    project.git("clone", "-q", project.root, project.base / "clone")
    clone = Sandbox(project.base, "clone")
    assert files_in(clone.root / COPY) == files_in(project.root / COPY)
    assert reason(clone, "echo forbidden").startswith("Script in")

    file = clone.root / COPY / "config.toml"  # as by a tool that converts line ends whatever git says
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    clone.write(f"{COPY}/__pycache__/_words.pyc", "")
    assert clone.shell("ls").silent
    clone.hookline("update", "--check")


KILL_AT_STEP = """
import os, sys
from hookline.cli import main
steps = iter(range(int(sys.argv.pop()), -1, -1))
def count(event, arguments):
    if event in ("os.rename", "shutil.rmtree") and ".hookline" in str(arguments[0]) and next(steps) == 0:
        os._exit(9)
sys.addaudithook(count)
main()
"""


@pytest.mark.slow
def test_an_update_that_is_killed_at_any_step_leaves_one_whole_policy(project, policy):
    policy.release("v2", {"config.toml": rule("no-make", "make").replace("No", "New"), "_words.py": "REASON = 'New'"})
    seen = []
    for step in range(20):
        policy.adopt(project, "v1")
        assert not (project.root / ".hookline/.update").exists()
        project.config(policy.extends("v2"))
        argv = [sys.executable, "-c", KILL_AT_STEP, "update", str(step)]
        code = subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True).returncode
        seen.append({reason(project, line).split()[0] for line in ("make", "helm")})
        if code == 0:
            break
    assert seen == [{"No"}] * (len(seen) - 2) + [{"New"}] * 2
    assert len(seen) > 5


def test_the_policy_of_the_outer_project_applies_in_a_subfolder(project, policy):
    policy.adopt(project, "v1")
    app = project.write("app/.hookline/config.toml", 'disabled = ["shared:no-make", "parent:shared:no-make"]').parents[
        1
    ]
    reply = project.shell("make", cwd=str(app), options={"cwd": app})
    assert reply.reason.strip() == "No make [hookline: parent:shared:no-make]"


def test_the_agent_may_not_change_the_copy_unasked(project, policy):
    policy.release("v2", {"config.toml": "[packs.safety]\nlocked = true"})
    policy.adopt(project, "v2", "[packs.safety]")
    for reply in project.edit(f"{COPY}/config.toml"), project.shell("hookline update"):
        assert reply.decision == "ask"
        assert reply.reason.count("hooks that guard this agent") == 1  # the project's own safety pack is skipped
    assert project.shell("hookline update --check").silent
    project.config(policy.extends("v2") + 'disabled = ["safety", "shared:safety"]\n[packs.safety]')
    assert project.shell("rm -r .hookline/shared").decision == "ask"


def test_an_update_needs_new_trust(project, policy):
    policy.adopt(project, "v1")
    project.hookline("init", "--user", "--host", "claude")
    assert f"{COPY}/guards.py (new)" in project.hookline("trust", "--yes").stdout
    assert project.shell("make", options={"user": True}).decision == "deny"
    policy.release("v2", {"more.py": "open('ran', 'w')"})
    assert "hookline trust" in policy.adopt(project, "v2").stdout
    assert project.shell("ls", options={"user": True}).decision == "ask"
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('extends = "https://example.com/policy"', "expected a list of tables"),
        ('extends = [{ git = "--upload-pack=x" }]', "expected the URL"),
        ('extends = [{ git = "https://me:hunter2@example.com/a" }]', "has a password in it"),
        ('extends = [{ git = "a", ref = "a:b" }]', "one tag or branch"),
        ('extends = [{ git = "a", path = "../b" }]', "a folder in that repository"),
        ('extends = [{ git = "a", name = "../b" }]', "use only letters"),
        ('extends = [{ git = "a/policy" }, { git = "b/Policy.git" }]', "two policies"),
        ('requires = "0.2"', "expected a range of versions"),
    ],
)
def test_mistakes_in_the_keys(project, text, expected):
    project.config(text)
    message = project.hookline("update", code=1).stderr
    assert expected in message
    assert "hunter2" not in message


def test_requires_is_checked_before_the_other_keys(project):
    project.config('requires = ">=0.1, <99"')
    assert project.shell("ls").silent
    project.config('requires = ">=99"\nversion = 7\nfrom_the_future = true')
    message = reason(project, "ls")
    assert "it needs Hookline >=99, and this is 0." in message
    assert "pip install --upgrade" in message
    assert "from_the_future" not in message


def test_update_gives_back_an_executable_bit_that_a_commit_has_lost(project, policy):
    hook = '#!/bin/sh\nexec "$(dirname "$0")/../../bin/helper.sh"\n'
    policy.release("v2", {"hooks/pre-tool/check.sh": hook, "bin/helper.sh": "#!/bin/sh\n"})
    policy.adopt(project, "v2")
    (project.root / COPY / "bin/helper.sh").chmod(0o644)
    assert "Permission denied" in reason(project, "ls")
    assert f"made executable {COPY}/bin/helper.sh" in project.hookline("update", "--check", code=1).stdout
    project.hookline("update")
    assert project.shell("ls").silent


def test_an_exception_for_one_policy_leaves_anothers_hook_of_the_same_name_on(project, policy):
    other = Policy(project.base, "other")
    other.release("v1", {"config.toml": rule("no-make", "cmake") + rule("own", "yarn")})
    project.config('extends = [{ git = "../policy" }, { git = "../other" }]')
    project.hookline("update")
    assert "there is no hook" in project.hookline("disable", "shared:no-make", code=1).stderr
    project.hookline("disable", "shared:policy:no-make")
    assert project.shell("make").silent
    assert reason(project, "cmake").endswith("[hookline: shared:other:no-make]")
    assert reason(project, "yarn").endswith("[hookline: shared:own]")
    assert project.hookline("list").stdout.count("shared (other)") == 2


def test_a_packs_commands_know_that_a_policy_or_the_local_file_has_turned_it_on(project, policy):
    project.config("")
    assert "is not on here" in project.hookline("undo").stderr
    local = project.write(".hookline/config.local.toml", "[packs.undo]")
    assert project.hookline("undo").stderr == ""
    local.unlink()
    policy.release("v2", {"config.toml": "[packs.undo]"})
    policy.adopt(project, "v2")
    assert project.hookline("undo").stderr == ""


def test_a_failure_does_not_send_the_agent_to_edit_the_copy(project, policy):
    policy.release("v2", {"hooks/pre-prompt/fails.sh": "#!/bin/sh\nexit 1\n"})
    policy.adopt(project, "v2")
    assert project.prompt().warning.endswith(f"Fix it in the shared policy's repository, and run `{HOOKLINE} update`.")


def test_a_message_gives_the_bare_name_where_that_runs_this_installation(project, policy):
    project.config(policy.extends("v1"))
    assert "Run `hookline update`" in project.shell("ls", options={"env": {"PATH": f"{HOOKLINE.parent}:/bin"}}).reason
    (project.home / ".local/bin").mkdir()
    (project.home / ".local/bin/hookline").symlink_to(HOOKLINE)
    assert "with `hookline off`" in reason(project, "ls")
