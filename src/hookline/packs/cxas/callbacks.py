"""Copy an app's callbacks to evals/callback_tests/, where SCRAPI's test runner looks for each beside its test."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hookline import project_state, write_atomically

KINDS = [(when, what) for what in ("agent", "model", "tool") for when in ("before", "after")]


def sync(app: Path, project: Path) -> list[str]:
    """Returns remarks for the model. A copy that somebody has edited by hand is left as it is."""
    tests, remarks = project / "evals/callback_tests", []
    wanted = dict(_callbacks(app))
    with project_state(project, "cxas-callbacks").edit() as written:
        for name in sorted(written.keys() | wanted.keys()):
            copy, link = tests / "agents" / name / "python_code.py", tests / "agents" / name / "test.py"
            old = copy.read_bytes().decode("latin-1") if copy.is_file() else None
            new = wanted[name].decode("latin-1") if name in wanted else None
            if old not in (None, new, written.get(name)):
                # It may be all that is left of somebody's edit, or only a copy made before Hookline was here.
                aside = copy.with_name(f"python_code.py.{os.urandom(3).hex()}.orig")
                copy.rename(aside)
                remarks.append(
                    f"{copy.relative_to(project)} differed from the app's callback, and is kept as {aside.name}."
                )
            if link.is_symlink():
                link.unlink()
            if new is None:  # the callback is gone, or has been numbered anew
                copy.unlink(missing_ok=True)
                written.pop(name)
                with suppress(OSError):
                    copy.parent.rmdir()
                continue
            copy.parent.mkdir(parents=True, exist_ok=True)
            if old != new:
                write_atomically(copy, wanted[name], 0o666)
            written[name] = new
            if not link.exists() and (test := _test(tests / "tests", name)):
                link.symlink_to(os.path.relpath(test, link.parent))
            elif not link.exists():
                remarks.append(
                    f"A callback has no test. It would go in {(tests / 'tests' / name).relative_to(project)}/test.py."
                )
    return remarks


def _test(tests: Path, name: str) -> Path | None:
    """A second callback of a kind renames the first from KIND to KIND_0, which must not lose it its test."""
    spellings = (name, name.removesuffix("_0"), f"{name}_0")
    return next((file for each in spellings if (file := tests / each / "test.py").is_file()), None)


def _callbacks(app: Path) -> Iterator[tuple[str, bytes]]:
    """Each callback's place under agents/, and its code, in the order of the agent's own file."""
    for folder in sorted(app.glob("agents/*")):
        with suppress(OSError, ValueError, AttributeError):  # the lint is what reports a broken agent
            spec = json.loads((folder / f"{folder.name}.json").read_bytes())
            for when, what in KINDS:
                listed = spec.get(f"{when}{what.title()}Callbacks") or []
                for number, callback in enumerate(listed):
                    file = (app / callback.get("pythonCode", "")).resolve()
                    name = f"{when}_{what}" + (f"_{number}" if len(listed) > 1 else "")
                    if file.is_file() and file.is_relative_to(app):
                        yield f"{folder.name}/{when}_{what}_callbacks/{name}", file.read_bytes()
