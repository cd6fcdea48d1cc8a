"""The cxas pack in a SCRAPI project: in any order of setting up, and on the layout that the real `cxas init` writes."""

import json
import re
import shutil
import subprocess

import pytest

from hookline.packs.cxas import SCRIPT_FOLDER, SKILL
from hookline.testing import event, fire
from tests.agents.rig import RIG
from tests.packs.deploy.desk import APP, HERE, INSTRUCTION, PUSH, RESOURCE, TOOL, Platform, add
from tests.packs.deploy.test_cxas import OTHER, SKILLS, only, real  # noqa: F401
from tests.sandbox import HOOKLINE

WRONG_PUSH = f"cxas push --app-dir desk/{APP} --to {OTHER}"
GATE_CHECK = f"python {SKILL}/scripts/gate-check.py"


def add_desk(project, folder="desk"):
    shutil.copytree(HERE / "bike-desk", project.root / folder, dirs_exist_ok=True)


def fake_platform(project):
    """A `cxas` that only exports the folder that is returned."""
    add_desk(project, ".")
    remote = shutil.copytree(project.root / APP, project.base / "remote/Bike_Desk")
    project.write("../bin/cxas", f'#!/bin/sh\nenv > {project.base}/env\ncp -r {remote} "$4"\n', 0o755)
    project.env["PATH"] = f"{project.base}/bin:/usr/bin:/bin"
    return remote


def test_the_pack_comes_on_when_the_project_appears_and_can_be_switched_off(both):
    assert both.shell(WRONG_PUSH).silent
    add_desk(both)
    assert "deployed_app_id is" in both.shell(WRONG_PUSH).reason
    both.hookline("disable", "cxas")
    assert both.shell(WRONG_PUSH).silent


def test_other_projects_do_not_load_the_pack_or_reload_for_new_files(project):
    project.warm = True
    project.handlers(
        f"""
        import sys
        open({str(project.base / "loads")!r}, "a").write("x")
        @hook("pre-tool")
        def imported(event):
            return context(str("hookline.packs.cxas" in sys.modules))
        """
    )
    assert project.shell("ls").context == "False"
    loads = (project.base / "loads").read_text()
    project.write("new/file.txt", "")
    assert project.shell("ls").context == "False"
    assert (project.base / "loads").read_text() == loads


def test_doctor_reports_a_project_that_is_not_guarded(project):
    add_desk(project, "apps/desk")
    assert "hookline init --pack cxas" in project.hookline("doctor", code=1).stdout
    project.config('disabled = ["cxas.lint"]\n[packs.cxas]')
    assert "these guards are off: cxas.lint." in project.hookline("doctor").stdout


def test_renaming_a_script_switches_its_hooks_off_and_on(both):
    add_desk(both)
    both.config('disabled = ["cxas.lint", "cxas.drift"]')
    script = both.write(f"{SCRIPT_FOLDER}/pre-agent-push.sh", "")
    assert both.shell(WRONG_PUSH).decision == "deny"
    renamed = script.rename(f"{script}.disabled")
    assert both.shell(WRONG_PUSH).silent
    renamed.rename(script)
    assert both.shell(WRONG_PUSH).decision == "deny"


def test_targets_from_the_config_and_folders_with_no_app(project):
    add_desk(project, ".")
    only(project, "target")
    project.warm = True
    project.write(
        "ship.py",
        f"""
        import json, subprocess
        with open("gecx-config.json") as file:
            config = json.load(file)
        app = f"projects/{{config['gcp_project_id']}}/locations/us/apps/{{config['deployed_app_id']}}"
        subprocess.run(["cxas", "push", "--app-dir", "{APP}", "--to", app])
        """,
    )
    project.write("ship.js", f"require('child_process').execSync('cxas push --app-dir {APP} --to {OTHER}')")
    project.write("cxas", f"#!/bin/sh\ncxas push --app-dir {APP} --to {OTHER}", 0o755)
    with_id = f"cxas push --app-dir {APP} --to {RESOURCE.replace('bike-123', '$ID')}"
    lines = {
        f"ID=$(jq -r .deployed_app_id gecx-config.json); {with_id}": "",
        f"ID=$(jq -r .location gecx-config.json); {with_id}": "deny",
        PUSH.replace(APP, "cxas_app/"): "deny",
        "python ship.py": "",
        "node ship.js": "deny",
        "./cxas ship": "deny",
    }
    assert {line: project.shell(line).decision for line in lines} == lines
    project.write("gecx-config.json", project.read("gecx-config.json").replace('"bike-123"', "null"))
    assert project.shell(f"cxas push --app-dir {APP} --display-name 'Bike Desk'").silent


def test_the_model_is_told_only_what_is_new(project):
    only(project, "sync")
    remote = fake_platform(project)
    project.warm = True
    project.write("limits.py", "import sys\nif sys.argv[1] == 'set':\n    client.update_app()")

    def told(line):
        return project.shell(line, event="post-tool", tool_response={"stdout": "Failed to push"}).context

    assert "A callback has no test" in told(PUSH)
    assert [told(f"{PUSH}; cd .."), told("python limits.py show")] == ["", ""]
    for line in "cxas delete --app-name x", "python -c 'v.revert_version(1)'", "python -c 'a.delete_app(1)'":
        add(remote / TOOL, "# Changed")
        assert "The app has changed" in told(line), line
    add(remote / TOOL, "# Changed")
    assert "The app has changed" in project.tool("mcp__studio__restore_app_version", {}, event="post-tool").context


def test_the_command_in_a_denial_works_without_hookline_on_the_path(project):
    remote = fake_platform(project)
    only(project, "drift")
    assert project.shell(f"A=$(date) B=$UNSET C=$HOME/c {PUSH}").silent
    assert re.findall(r"(?m)^[ABC]=.*", (project.base / "env").read_text()) == [f"C={project.home}/c"]
    add(remote / TOOL, "# Theirs")
    command = re.search(r"Run `(.*?)`", project.shell(PUSH).reason)[1]
    subprocess.run(command, shell=True, cwd=project.root, env=project.env, check=True, capture_output=True)
    assert project.read(f"{APP}/{TOOL}").endswith("# Theirs\n")


def test_cxas_is_not_run_without_the_program_around_it(project):
    fake_platform(project)
    only(project, "target", "lint", "drift", "pull", "sync")
    for line in f"some-sandbox {PUSH}", f"some-sandbox -c 'cxas pull {RESOURCE} --target-dir cxas_app'":
        assert project.shell(line).decision == "ask"
        assert project.shell(line, event="post-tool").silent
    assert not (project.base / "env").exists()
    project.write(".venv/bin/cxas", f'#!/bin/sh\nexec env SANDBOX=1 {project.base}/bin/cxas "$@"', 0o755)
    assert project.shell(f".venv/bin/cxas pull {RESOURCE} --target-dir cxas_app").silent
    assert "SANDBOX=1" in (project.base / "env").read_text()


@pytest.fixture
def scrapi(real, bare):  # noqa: F811
    """`cxas init`, then `hookline init`, and the project last."""
    sealed = [HERE.parents[2] / "scripts/sealed", f"HOME={bare.home}", RIG / "cxas/bin/cxas", "init"]
    subprocess.run(sealed, cwd=bare.root, check=True, capture_output=True)
    assert bare.hookline("init").stdout.count("is unregistered and replaced") == 3
    platform = Platform(bare, RIG / "cxas")
    platform.program(bare.root / ".venv/bin/cxas", "cxas")
    bare.warm = True
    platform.seen()
    return platform


@pytest.mark.real
def test_gate_check_does_not_pull_over_edits(scrapi, bare):
    add(scrapi.local / INSTRUCTION, "Mine.")
    reply = bare.shell(f"cd evals; python ../{SKILL}/scripts/gate-check.py --skip-push")
    assert (reply.decision, INSTRUCTION in reply.reason, str(HOOKLINE) in reply.reason) == ("deny", True, True)
    assert bare.shell(f"{PUSH} && {GATE_CHECK}").silent
    assert bare.shell(f"python {SKILL}/scripts/setup-project.py --project-id demo-proj --app-id other").silent


def skill_lines(root):
    """Each command line in the code blocks and code spans of the skills' documents, with its blanks filled in."""
    lines = []
    for document in [root / "AGENTS.md", *sorted(root.glob(".agents/**/*.md"))]:
        text = re.sub(r"\\\n\s*", " ", document.read_text())
        for block in re.findall(r"(?ms)^\s*```(?:bash|sh|shell)\n(.*?)^\s*```", text):
            lines += [line for line in block.splitlines() if line.strip() and not line.strip().startswith("#")]
        lines += re.findall(r"(?<!`)`((?:uv run|python3?|cxas [\w-]+) [^`\n]+)`", text)
    blanks = {
        r"<project_id>|<gcp_project>|\$PROJECT_ID|\{project_id}": "demo-proj",
        r"<location>|\$LOCATION|\{location}": "us",
        r"<app_id>|\$APP_ID": "bike-123",
        r"\$APP_NAME|\{app_identifier}|<APP_RESOURCE_OR_ID>|<app-name>": RESOURCE,
        r"<project>/": "",
        r"<AppName>": "Bike_Desk",
        r"--app-dir (\{local_dir}|\.)": f"--app-dir {APP}",
        r"\{local_dir}": "cxas_app/",
        r" \[-[^]]*]": "",
        r"--version-id \S+": "",  # the stand-in for the platform keeps no versions
        r"python scripts/": f"python {SKILL}/scripts/",
        r"<[\w -]+>": "x",
        r"\s+": " ",
    }
    for blank, value in blanks.items():
        lines = [re.sub(blank, value, line).strip() for line in lines]
    return list(dict.fromkeys(lines))


@pytest.mark.real
def test_scrapis_scripts_that_come_back_are_reported(real, project):  # noqa: F811
    shutil.copytree(SKILLS / SCRIPT_FOLDER, project.root / SCRIPT_FOLDER)
    settings = json.loads(project.read(".claude/settings.json"))
    settings["hooks"]["PreToolUse"][:0] = json.loads((SKILLS / ".claude/settings.json").read_text())["hooks"][
        "PreToolUse"
    ]
    project.write(".claude/settings.json", json.dumps(settings))
    assert "still runs SCRAPI's pre-agent-push.sh" in project.hookline("doctor", code=1).stdout
    project.hookline("init")
    project.hookline("doctor")


@pytest.mark.real
def test_the_skills_own_lines_pass(scrapi, bare):
    lines = skill_lines(bare.root)
    # The real cxas takes seconds to start, so every export is a copy of this one.
    exported = bare.base / "exported"
    subprocess.run(
        [bare.base / "bin/cxas", "pull", RESOURCE, "--target-dir", exported], check=True, capture_output=True
    )
    add(bare.root / ".hookline/config.toml", f'pull = "cp -r {exported}/. {{dir}}"')
    assert len(lines) > 100
    stopped = {}
    for line in lines:
        if re.search("cxas pu(sh|ll)|gate-check|setup|configure", line):  # these may run the real cxas
            reply = bare.shell(line)
        else:
            reply = fire(event(shell=line, project_dir=bare.root))
        if reply.decision:
            stopped[line] = reply.reason
    # The skill gives one push the folder above the app, so that cxas would upload no files.
    assert [("--app-dir cxas_app/ " in line, "no files" in reason) for line, reason in stopped.items()] == [
        (True, True)
    ]
