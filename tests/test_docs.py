"""The manual's examples and the recipes, run as a reader would run them."""

import re
import shutil
import subprocess

import pytest

from hookline.config.check import parse
from tests import generated
from tests.agents.rig import CHECKOUT
from tests.sandbox import HOOKLINE, wait_for

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?s)(?:`([^`\s]+)`:\n\n)?```(\w+)\n(.*?)```")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_on_a_page(page, bare):
    """A file that is named above its block is written. Each line after a command must be in its output, in order."""
    if page.name != "README.md":
        bare.hookline("init", "--host", "claude")
    env = bare.env | {"PATH": f"{HOOKLINE.parent}:/usr/bin:/bin"}
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            bare.write(name, (bare.read(name) if (bare.root / name).exists() else "") + text)
        if language == "toml":
            parse(text.encode())
        for line, expected in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", text) if language == "console" else ():
            if "rsync" in line and not shutil.which("rsync"):
                pytest.skip("rsync is not installed")
            done = subprocess.run(line, shell=True, cwd=bare.root, env=env, capture_output=True, text=True)
            assert done.returncode == 0, (line, done.stdout, done.stderr)
            assert re.search("(?s)" + ".*".join(map(re.escape, expected.splitlines())), done.stdout), (
                line,
                done.stdout,
            )
    for target in re.findall(r"\]\((?!https:)([^)#]*)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_what_comes_from_the_code_is_current():
    assert [file.name for file, text in generated.files().items() if file.read_text() != text] == [], "scripts/generate"


def recipe(project, name):
    shutil.copytree(CHECKOUT / "examples" / name, project.root, dirs_exist_ok=True)
    project.env["PATH"] = f"{project.base}/bin:{HOOKLINE.parent}:/usr/bin:/bin"
    project.hookline("test")


def test_format_on_edit(project):
    recipe(project, "format-on-edit")
    project.write("a.py", "x=1")
    assert (project.edit("a.py", event="post-tool").silent, project.read("a.py")) == (True, "x = 1\n")
    project.write("a.py", "print(y)")
    assert "Undefined name" in project.edit("a.py", event="post-tool").context


def test_tests_before_stop(project):
    recipe(project, "tests-before-stop")
    project.write("../bin/make", "#!/bin/sh\ncat fixed", 0o755)
    assert project.event("Stop").silent
    project.edit("a.py", event="post-tool")
    assert "The tests fail" in project.event("Stop").reason
    project.write("fixed", "")
    assert project.event("Stop").silent


def test_notify(project):
    recipe(project, "notify")
    project.write("../bin/notify-send", '#!/bin/sh\necho "$2" > draft; mv draft shown', 0o755)
    project.event("Notification", message="Waiting")
    wait_for((project.root / "shown").exists)
    assert project.read("shown") == "claude needs you in project\n"


def test_shell_completion(project):
    def offered(words):
        env = {
            "_HOOKLINE_COMPLETE": "bash_complete",
            "COMP_WORDS": f"hookline {words}",
            "COMP_CWORD": str(words.count(" ") + 1),
        }
        return [line.partition(",")[2] for line in project.hookline(env=env).stdout.split()]

    project.script("pre-tool/a.sh", "true")
    project.write(".hookline/h.py", "open('ran', 'w')")
    assert offered("d") == ["doctor", "disable", "deploy"]
    assert offered("fire pre-t") == ["pre-tool"]
    assert offered("disable pre") == ["pre-tool/a.sh"]
    assert not (project.root / "ran").exists()
