"""`cxas.lint`: an app with lint errors must not be pushed."""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hookline import Event, Finished, Verdict, deny, shell_line
from hookline.packs.cxas import CONFIG, Options
from hookline.packs.cxas.projects import Project
from hookline.packs.cxas.push import Push, check_each_push
from hookline.packs.deploy.messages import indented_list
from hookline.packs.deploy.programs import run_step, step_failed

MAX_LISTED_ERRORS = 40


def check(event: Event, options: Options) -> list[Verdict | None]:
    return check_each_push(event, options, _check_push)


def _check_push(push: Push) -> Verdict | None:
    denial = push.deny_if_changed_first()
    if denial is not None:
        return denial
    if not push.app and not push.project:
        return None
    push.runner.require_trusted()
    result = _run_lint(push)
    errors = _parse_errors(result.stdout)
    if errors:
        return deny(
            f"Fix these lint errors ({len(errors)}) before you push:\n{indented_list(errors, MAX_LISTED_ERRORS)}"
        )
    if result.code:
        raise step_failed("the lint", result)
    if errors is None and "lint" not in push.options:  # cxas always prints JSON; a custom command does not have to
        raise step_failed("the lint", result._replace(code=1))
    return None


def _run_lint(push: Push) -> Finished:
    with tempfile.TemporaryDirectory() as scratch:
        root = _lint_root(push.project, push.app, Path(scratch))
        if "lint" in push.options:
            argv = shell_line(push.options["lint"], project=str(root), dir=str(push.app or root))
        else:
            argv = [*push.runner.argv, "lint", "--json", "--app-dir", str(root)]
        return run_step("the lint", argv, push.runner.cwd, push.event.timeout, push.runner.env)


def _lint_root(project: Project | None, app: Path | None, scratch: Path) -> Path:
    """The folder to give to the linter. That is the project if possible, because the team's cxaslint.yaml is there."""
    if project is None:
        return app or scratch
    if app is None or project.apps() == [app]:
        return project.folder
    _copy_project_with_one_app(project, app, scratch)  # in the real project, the linter might choose another app
    return scratch


def _copy_project_with_one_app(project: Project, app: Path, copy: Path) -> None:
    for name in CONFIG, "cxaslint.yaml", "evals":
        if (project.folder / name).exists():
            (copy / name).symlink_to(project.folder / name)
    app_dir = copy
    if project.app_dir.is_relative_to(project.folder):
        app_dir = copy / project.app_dir.relative_to(project.folder)
    shutil.copytree(app, app_dir / app.name)


def _parse_errors(output: str) -> list[str] | None:
    """One line for each error in the output of `cxas lint --json`. None if the output has another format."""
    try:
        return [_describe(finding) for finding in json.loads(output) if finding["severity"] == "error"]
    except (ValueError, LookupError, TypeError):
        return None


def _describe(finding: dict[str, Any]) -> str:
    place = ":".join(str(part) for part in (finding.get("file"), finding.get("line")) if part)
    text = f"{place} [{finding.get('rule_id')}] {finding.get('message')}"
    if finding.get("fix_suggestion"):
        text += f" Fix: {finding['fix_suggestion']}"
    return text
