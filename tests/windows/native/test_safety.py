"""The safety pack and a path rule on everyday Windows calls. The lines are only ever read, never run."""

import json
import os
from pathlib import Path

import pytest

from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.policy.project import Project
from hookline.testing import event

ROOT, HOME = Path(r"C:\dev\Shop App"), Path(r"C:\Users\Dana")
CONFIG = """
[packs.safety]

[[rule]]
name = "generated"
tool = "write"
path = "src/generated/"
deny = "No."
"""
FILES = {
    ROOT / ".hookline/config.toml": CONFIG,
    ROOT / ".git/HEAD": "ref: refs/heads/main\n",
    ROOT / ".env": "API_TOKEN=hunter2\n",
    ROOT / "src/generated/api.ts": "",
    ROOT / "src/main.ts": "",
    ROOT / "scripts/clean.ps1": "Remove-Item -Recurse -Force $PSScriptRoot\\..\\.git\r\n",
    ROOT / "scripts/regen.cmd": "@echo off\r\ndel /q src\\generated\\*.ts\r\n",
    HOME / ".ssh/id_ed25519": "key",
    HOME / ".gitconfig": "[user]\n",
    HOME / "Documents/tax.xlsx": "",
    HOME / "AppData/Local/Temp/trial/a.txt": "",
}
# Each row has the decision, the shell's language or the tool, and the line, the path or the tool's input.
ROWS = Path(__file__).with_name("calls.txt").read_text("utf-8").splitlines()
CALLS = [row.split(maxsplit=2) for row in ROWS if row and not row.startswith("#")]


@pytest.fixture(scope="module")
def says():
    for file, text in FILES.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        folders = {"USERPROFILE": "", "APPDATA": "AppData/Roaming", "LOCALAPPDATA": "AppData/Local"}
        for name, folder in (folders | dict.fromkeys(("TEMP", "TMP"), "AppData/Local/Temp")).items():
            patch.setenv(name, str(HOME / folder))
        project = Project(os.path.realpath(ROOT), Deadlines())
        yield lambda **given: project.judge(event(project_dir=ROOT, **given), Engine(Deadlines())).verdict


@pytest.mark.parametrize(("decision", "kind", "text"), CALLS)
def test_call(says, decision, kind, text):
    if kind in ("posix", "powershell", "cmd"):
        verdict = says(shell=text, shell_language=kind)
    elif text.startswith("{"):
        verdict = says(tool=kind, input=json.loads(text), host="codex" if kind == "apply_patch" else "claude")
    else:
        verdict = says(tool=kind, input={"file_path": text})
    assert (verdict.decision or "pass") == decision, verdict.reason
    assert "Hookline:" not in (verdict.reason or "")  # a hook that fails denies too
