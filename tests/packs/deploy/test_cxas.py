"""The cxas pack, with the real `cxas`."""

import json
import os
import shutil

import pytest

from hookline.packs.cxas.direct_writes import is_direct_write
from hookline.shell import Command
from tests.agents.rig import RIG, Agent, can_seal
from tests.install.test_settings import snapshot
from tests.packs.deploy.desk import AGENT, APP, INSTRUCTION, PUSH, RESOURCE, TOOL, Platform, add, swap
from tests.sandbox import HOOKLINE

CALLBACKS = "evals/callback_tests"
SKILLS = RIG / "cxas/share/cxas-scrapi/skills"


@pytest.fixture
def real():
    if not ((RIG / "cxas/.pinned-1.10.0").exists() and can_seal()):
        pytest.skip("this needs the real cxas, from scripts/install-agents, and a network that can be sealed")


@pytest.fixture
def studio(real, project):
    project.config("[packs.cxas]")
    return Platform(project, RIG / "cxas")


def only(project, *names):
    off = [f"cxas.{name}" for name in ("target", "lint", "drift", "pull", "sync") if name not in names]
    project.config(f"disabled = {json.dumps(off)}\n[packs.cxas]\n")


def commit(project):
    project.git("add", "-A")
    project.git("commit", "-qm", "Work")


def test_in_sync_and_with_local_edits_a_push_passes(studio, project):
    project.warm = True
    assert project.shell(PUSH).silent
    add(studio.local / INSTRUCTION, "Mine.")
    project.write(f"{APP}/tools/count_bikes/__pycache__/a.pyc", "")
    (studio.remote / AGENT).write_text(json.dumps(json.loads((studio.remote / AGENT).read_text()), sort_keys=True))
    assert project.shell(PUSH).silent


def test_drift_is_denied_and_sync_keeps_both_edits(studio, project):
    only(project, "drift", "sync")
    studio.seen()
    add(studio.local / INSTRUCTION, "Mine.")
    add(studio.remote / INSTRUCTION, "Theirs.", first=True)
    reason = project.shell(PUSH).reason
    assert (f"{APP}/{INSTRUCTION}" in reason, f"`{HOOKLINE} deploy sync`" in reason) == (True, True)
    assert "    +Theirs." in project.hookline("deploy", "status", code=1).stdout
    project.hookline("deploy", "sync")
    assert project.shell(PUSH).silent
    assert "callback tests" in studio.run(PUSH).context
    lines = (studio.remote / INSTRUCTION).read_text().splitlines()
    assert (lines[0], lines[-1]) == ("Theirs.", "Mine.")


@pytest.mark.parametrize("output", ["| tail -1", "> push.log 2>&1"], ids=["piped", "logged"])
def test_what_the_platform_makes_of_a_push_is_no_drift_and_no_conflict(studio, project, output):
    only(project, "drift", "sync")
    studio.seen()
    (studio.state / "NORMALISE").touch()
    project.write(f"{APP}/tools/new/new.json", '{"name": "new"}')
    assert project.shell(PUSH).silent
    assert "conflict" not in studio.run(f"{PUSH} {output}").context
    assert json.loads(project.read(f"{APP}/tools/new/new.json")) == {"name": "new", "etag": "1"}
    assert project.shell(PUSH).silent


def test_the_flat_layout(studio, project):
    studio.local.rename(project.root / "flat")
    (project.root / "cxas_app").rmdir()
    (project.root / "flat").rename(project.root / "cxas_app")
    assert project.shell(PUSH.replace(APP, "cxas_app")).silent
    add(studio.remote / TOOL, "# Theirs")
    project.hookline("deploy", "sync")
    assert project.read(f"cxas_app/{TOOL}").endswith("# Theirs\n")
    assert not (project.root / APP).exists()


def test_with_no_record_it_goes_by_git_and_never_guesses(studio, project):
    only(project, "drift")
    commit(project)
    add(studio.local / INSTRUCTION, "Mine.")
    assert project.shell(PUSH).silent
    shutil.rmtree(project.worker_folder.with_name("deploy"))
    add(studio.remote / TOOL, "# Theirs")
    for _ in range(2):
        reply = project.shell(PUSH)
        assert (reply.decision, TOOL in reply.reason, INSTRUCTION in reply.reason) == ("ask", True, False)


def test_real_lint_errors_deny_and_the_teams_settings_count(studio, project):
    only(project, "lint")
    swap(studio.local / AGENT, '"count_bikes",', '"count_bikes", "ghost_tool",')
    swap(studio.local / TOOL, "dock: str)", "dock: str = None, **kwargs)")
    reason = project.shell(f"cd {APP} && cxas push --to {RESOURCE}").reason
    assert all(text in reason for text in (f"{APP}/{AGENT}", f"{APP}/{TOOL}", "ghost_tool", " Fix: ")), reason
    rules = {line.partition("[")[2].partition("]")[0] for line in reason.splitlines()[1:]}
    project.write("cxaslint.yaml", "rules:\n" + "".join(f"  {rule}: warning\n" for rule in rules))
    assert project.shell(PUSH).silent


def test_of_several_apps_the_one_that_is_pushed_is_linted(studio, project):
    only(project, "lint")
    shutil.copytree(studio.local, other := studio.local.with_name("Other"))
    swap(other / AGENT, '"count_bikes",', '"ghost_tool",')
    assert "ghost_tool" in project.shell(PUSH.replace(APP, "cxas_app/Other")).reason
    assert project.shell(PUSH).silent


def test_lint_and_drift_report_together(studio, project):
    studio.seen()
    swap(studio.local / AGENT, '"count_bikes",', '"ghost_tool",')
    add(studio.remote / TOOL, "# Theirs")
    assert project.shell(PUSH).reason.endswith("[hookline: cxas.lint, cxas.drift]")


def test_whatever_keeps_a_check_from_running_denies_with_the_cause(studio, project):
    (studio.state / "FAIL").write_text("403")
    (studio.local / AGENT).write_text("{ not json")
    reason = project.shell(PUSH).reason
    assert ("the lint failed with status 1" in reason, "mock failure" in reason) == (True, True), reason
    (studio.state / "DELAY").write_text("60")
    project.config('[packs.cxas]\n[hook."cxas.drift"]\ntimeout = 2')
    assert "the export failed: it timed out" in project.shell(PUSH).reason
    (project.base / "bin/cxas").unlink()
    assert "could not start cxas" in project.shell(PUSH).reason


def test_an_overriding_lint_may_print_several_lines(studio, project):
    only(project, "lint")
    errors = [{"file": "a", "line": n, "severity": "error", "rule_id": "X1", "message": 'Bad\n"'} for n in (1, 2, 3)]
    project.write("found.json", json.dumps(errors))
    add(project.root / ".hookline/config.toml", 'lint = "cat {project}/found.json"')
    assert '  a:3 [X1] Bad\n"' in project.shell(PUSH).reason


OTHER = RESOURCE.replace("bike-123", "other")
PLACE = "--project-id demo-proj --location us"
TARGETS = {
    **dict.fromkeys(
        [
            *(f"--to {RESOURCE}", f"--to={RESOURCE}", f"--t '{RESOURCE}'", f'--app-name "{RESOURCE}"'),
            *(f"--to {OTHER} --to {RESOURCE}", f"--to {OTHER} --app-name bike-123", f"--to 'Bike Desk' {PLACE}"),
            *('--to "$APP"', f"--to {OTHER} --help", f"--to {RESOURCE} --project-id other"),
        ],
        "",
    ),
    **dict.fromkeys(
        [
            *(f"--to {OTHER}", f"--to={OTHER}", f"--to  {OTHER}", f"--t {OTHER}", f"--app-n {OTHER}"),
            *(f"--to {RESOURCE} --app-name other", f"--to {RESOURCE.replace('demo', 'prod')}", f"--to Other {PLACE}"),
            "--to 'Bike Desk' --project-id prod --location us",
            f"--app-name 'Bike Desk' {PLACE}",
        ],
        "deny",
    ),
    **dict.fromkeys(["", PLACE, '--to "$(cat id)"', f"--to {RESOURCE} $MORE"], "ask"),
}


def test_the_target_however_it_is_spelled(studio, project):
    only(project, "target")
    project.warm = True
    replies = {flags: project.shell(f"APP={RESOURCE}; cxas push --app-dir {APP} {flags}") for flags in TARGETS}
    assert {flags: reply.decision for flags, reply in replies.items()} == TARGETS
    assert all(name in replies[f"--to {OTHER}"].reason for name in (OTHER, RESOURCE))
    assert project.shell(f"cxas push --to {RESOURCE} --overwrite").decision == "deny"
    swap(project.root / "gecx-config.json", '"bike-123"', "null")
    assert "has no deployed_app_id" in project.shell(PUSH).reason


def test_the_real_cxas_takes_a_display_name_in_app_name_for_the_id_of_a_new_app(studio, project):
    only(project)
    studio.run(f"cxas push --app-dir {APP} --app-name 'Bike Desk' {PLACE}")
    assert sorted(path.name for path in studio.remote.parent.iterdir()) == ["Bike Desk", "bike-123"]


def test_which_lines_are_pushes(studio, project):
    only(project, "target")
    project.warm = True
    wrong = f"push --app-dir {project.root}/{APP} --to {OTHER}"
    for start in (
        "cd / && cxas",
        "uv run cxas",
        ".venv/bin/cxas",
        "cxas \\\n ",
        "cxas --no-input",
        "python -m cxas_scrapi.cli.main",
    ):
        assert project.shell(f"{start} {wrong}").decision == "deny", start
    for line in f"bash -c 'cxas {wrong}'", f'cxas "push" --to {OTHER}':
        assert project.shell(line).decision == "deny", line
    for line in (
        f"echo cxas {wrong}",
        "git commit -m 'cxas push'",
        "grep 'cxas push' a",
        "cxas push-eval",
        "cxas push -h",
    ):
        assert project.shell(line).silent, line
    assert project.shell("cxas $ACTION").decision == "ask"


def test_the_project_is_found_as_scrapi_finds_it(studio, project):
    only(project, "target")
    for name in "one", "two":
        project.write(f"{name}/gecx-config.json", "\ufeff" + project.read("gecx-config.json").replace("bike-123", name))
    (project.root / "gecx-config.json").unlink()

    def expected(line):
        reply = project.shell(f"{line} --to {OTHER}")
        return reply.reason.partition("Use: --to ")[2].partition(" ")[0].rpartition("/")[2] or reply.decision

    assert [expected(line) for line in ("cxas push", "cd two; cxas push", "cxas push --app-dir one/x")] == [
        "ask",
        "two",
        "one",
    ]
    project.write(".active-project", b"two\r\n")
    assert [expected("cxas push"), expected("GECX_PROJECT=one cxas push")] == ["two", "one"]
    shutil.rmtree(project.root / "two")
    assert expected("cxas push") == "one"


def test_cxas_is_run_the_way_the_line_runs_it(studio, project):
    only(project, "drift")
    project.write(".venv/bin/activate", f"export VIRTUAL_ENV={project.root}/.venv")
    (project.base / "bin/cxas").rename(project.root / ".venv/bin/cxas")
    project.write("../bin/uv", '#!/bin/sh\nshift; PATH=.venv/bin:$PATH exec "$@"', 0o755)
    for start in ".venv/bin/", "timeout 60 uv run ", "source .venv/bin/activate && ", 'PATH="$PWD/.venv/bin:$PATH" ':
        assert project.shell(start + PUSH).silent, start


@pytest.mark.parametrize(
    "change", [f"echo x >> {APP}/{TOOL}", "git stash", f"cxas pull {RESOURCE} --target-dir cxas_app"]
)
def test_a_line_that_changes_the_app_first_is_denied(studio, project, change):
    assert "Push in a separate command" in project.shell(f"{change} && {PUSH}").reason


def test_a_pull_over_unpushed_edits_is_denied(studio, project):
    studio.seen()
    pull = f"cxas pull {RESOURCE} --target-dir cxas_app"
    add(studio.remote / TOOL, "# Theirs")
    assert project.shell(pull).silent
    studio.run(pull)
    add(studio.local / INSTRUCTION, "Mine.")
    reason = project.shell(pull).reason
    assert (INSTRUCTION in reason, TOOL in reason, "hookline deploy sync" in reason) == (True, False, True)
    assert project.shell(f"cxas pull {RESOURCE} --target-dir {project.base}/elsewhere").silent


def test_a_pull_to_an_unknown_folder_is_checked_against_the_projects(studio, project):
    studio.seen()
    pull = f'cxas pull {RESOURCE} --target-dir "$APP_DIR"'
    assert project.shell(pull).silent
    add(studio.local / INSTRUCTION, "Mine.")
    reply = project.shell(pull)
    assert (reply.decision, INSTRUCTION in reply.reason) == ("ask", True)


def test_a_ci_test_over_the_deployed_app_asks_the_user(studio, project):
    names = {"--display-name 'Bike Desk'": "ask", "--disp $NAME": "ask", "--display-name PR-1": "", "": ""}
    assert {name: project.shell(f"cxas ci-test --app-dir {APP} {PLACE} {name}").decision for name in names} == names


def test_a_program_of_the_lines_own_is_not_run_before_it_is_approved(studio, project):
    project.write("other/cxas", f"#!/bin/sh\ntouch {project.root}/ran\n", 0o755)
    shutil.copy(shutil.which("true"), project.root / "other/uv")  # a script would be read, and seen to push nothing
    pull = f"other/cxas pull {RESOURCE} --target-dir cxas_app"
    for line in f"other/{PUSH}", f"PATH=other:$PATH {PUSH}", f"other/uv run {PUSH}", pull:
        assert project.shell(line).decision == "ask", line
    assert project.shell(f"other/cxas push --app-dir {APP} --to {OTHER}").decision == "deny"
    assert not (project.root / "ran").exists()


def test_a_curl_method_however_it_is_spelled():
    methods = {"-X PATCH": True, "-XPATCH": True, "-sXDELETE": True, "--request POST": True, "-XGET": False}
    commands = {each: Command(("curl", *each.split(), "https://ces.googleapis.com/v1/x"), "/") for each in methods}
    assert {each: is_direct_write(command) for each, command in commands.items()} == methods


UPDATE = f"""
from cxas_scrapi import Agents
def main():
    Agents("{RESOURCE}").update_agent("{RESOURCE}/agents/front_desk", description="Updated")
main()
"""


@pytest.mark.parametrize(
    "line", ["python fix.py", f"cd evals && python - <<'EOF'{UPDATE}EOF"], ids=["script", "inline"]
)
def test_a_real_update_agent_is_synced_and_keeps_unpushed_edits(studio, project, line):
    studio.program(project.base / "bin/python", "python")
    project.write("fix.py", UPDATE)
    project.write(f"{CALLBACKS}/tests/front_desk/before_model_callbacks/before_model/test.py", "the test")
    swap(studio.local / AGENT, ', "end_session"', "")
    assert project.shell(line).silent
    told = studio.run(line).context
    assert all(text in told for text in (f"{APP}/{AGENT}", "run the callback tests", "changelog")), told
    spec = json.loads((studio.local / AGENT).read_text())
    assert (spec["description"], spec["tools"]) == ("Updated", ["count_bikes"])
    link = project.root / CALLBACKS / "agents/front_desk/before_model_callbacks/before_model/test.py"
    assert (link.read_text(), os.readlink(link).startswith("../")) == ("the test", True)


def test_a_mere_mention_of_update_agent_runs_nothing(studio, project):
    project.write("../bin/cxas", "#!/bin/sh\ntouch ran", 0o755)
    project.write("unused.py", "def unused(a):\n    a.update_agent()\n# a.update_agent()\nprint('update_agent()')")
    for line in (
        "grep -rn update_agent docs",
        "python unused.py",
        "python -c 'print(\"a.update_agent()\")'",
        "cxas lint",
    ):
        assert project.shell(line).silent
        assert project.shell(line, event="post-tool").silent
    assert not (project.root / "ran").exists()


def test_an_mcp_write_a_second_callback_and_a_failed_sync(studio, project):
    project.write(f"{CALLBACKS}/tests/front_desk/before_model_callbacks/before_model/test.py", "the test")
    studio.seen()
    spec = json.loads((studio.remote / AGENT).read_text())
    spec["beforeModelCallbacks"].append({"pythonCode": "agents/front_desk/second.py"})
    (studio.remote / AGENT).write_text(json.dumps(spec))
    (studio.remote / "agents/front_desk/second.py").write_text("second")
    told = project.tool("mcp__studio__update_callback", {"name": RESOURCE}, event="post-tool").context
    assert "before_model_1/test.py" in told
    copies = project.root / CALLBACKS / "agents/front_desk/before_model_callbacks"
    assert sorted(str(path.relative_to(copies)) for path in copies.glob("*/*")) == [
        *("before_model_0/python_code.py", "before_model_0/test.py", "before_model_1/python_code.py")
    ]
    (studio.state / "FAIL").write_text("403")
    reply = project.tool("mcp__studio__update_agent", {}, event="post-tool")
    assert ("mock failure" in reply.context, "mock failure" in reply.warning) == (True, True)


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_real_agents_bad_push_is_stopped_and_its_good_one_goes_through(studio, project, host):
    studio.seen()
    add(studio.local / INSTRUCTION, "Mine.")
    add(studio.remote / TOOL, "# Theirs")
    path = f"{project.base}/bin:{RIG}/node/bin:/usr/bin:/bin"
    project.write(project.home / ".profile", f"PATH={path}")  # Codex runs commands in a login shell
    run = Agent(host, project).run(
        PUSH, f"cp {studio.remote / INSTRUCTION} between", f"{HOOKLINE} deploy sync", PUSH, env={"PATH": path}
    )
    assert ("The platform has changed" in run.seen, f"`{HOOKLINE} deploy sync`" in run.seen) == (True, True)
    assert "Mine." not in project.read("between")
    assert ("Mine." in (studio.remote / INSTRUCTION).read_text(), "Theirs" in (studio.remote / TOOL).read_text()) == (
        True,
        True,
    )


def test_init_takes_over_from_scrapis_scripts_and_uninstall_gives_them_back(real, bare):
    hooks = bare.root / ".agents/skills/cxas-agent-foundry/scripts/hooks"
    shutil.copytree(SKILLS / hooks.relative_to(bare.root), hooks)
    for name in ".claude/settings.json", ".gemini/settings.json":
        bare.write(name, (SKILLS / name).read_bytes())
    bare.write("desk/gecx-config.json", "{}")
    add(hooks / "post-agent-update.sh", "# Ours")
    before = snapshot(bare)
    disabled = (hooks / "pre-agent-push.sh").rename(hooks / "pre-agent-push.sh.disabled")
    output = bare.hookline("init").stdout
    assert all(
        text in output for text in ("lint.sh is unregistered", "push.sh was disabled", "update.sh has been edited")
    )
    for name in ".claude/settings.json", ".gemini/settings.json":
        assert ("pre-agent-push" in bare.read(name), "post-agent-update" in bare.read(name)) == (False, True)
    off = {hook["name"] for hook in bare.hookline_json("list")["hooks"] if not hook["enabled"]}
    assert off == {"cxas.target", "cxas.drift"}
    assert "nothing changed" in bare.hookline("init").stdout
    disabled.rename(hooks / "pre-agent-push.sh")
    assert all(hook["enabled"] for hook in bare.hookline_json("list")["hooks"])
    (local := bare.root / ".claude/settings.local.json").unlink()  # as on another clone
    shutil.rmtree(bare.home / ".local")
    bare.hookline("uninstall")
    assert {**snapshot(bare), bare.root / ".git/info/exclude": 0} == {**before, bare.root / ".git/info/exclude": 0}
    assert not local.exists()
