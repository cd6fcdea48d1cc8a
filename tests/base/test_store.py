import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookline import HooklineError, project_state


@pytest.mark.slow
def test_parallel_hooks_lose_no_update(both):
    both.handlers("""
        @hook("pre-tool")
        def count(event):
            with project_state(event.project_dir, "count").edit() as state:
                state["n"] = state.get("n", 0) + 1
    """)
    call = both.payload("claude", "PreToolUse", tool_name="Read", tool_input={})
    with ThreadPoolExecutor(12) as pool:
        assert all(reply.silent for reply in pool.map(lambda _: both.run("claude", "PreToolUse", call), range(60)))
    assert project_state(both.root, "count").read() == {"n": 60}


def test_state_is_owner_only_and_outside_the_work_tree(both):
    both.script("session-start/a.sh", "export SECRET=1")
    both.handlers('import _lib\nhook("session-start")(lambda event: print("hi"))')
    both.write(".hookline/_lib.py", "")
    before = set(both.root.rglob("*"))
    both.event("SessionStart", session_id="../../../escape")
    assert set(both.root.rglob("*")) == before
    state = both.home / ".local/state/hookline"
    files = [path for path in [state, *state.rglob("*")] if not path.is_symlink()]  # a link has no mode of its own
    assert [path for path in files if path.lstat().st_mode & 0o077] == []
    assert [path.name for path in (both.worker_folder.parent / "sessions").iterdir()] == ["_________escape"]


def test_format_1_opens_and_a_later_one_is_left_alone(project):
    file = project.worker_folder.parent / "kept.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"version": 1, "data": {"a": [1]}}')
    assert project_state(project.root, "kept").read() == {"a": [1]}
    file.write_text('{"version": 2, "data": {}}')
    with pytest.raises(HooklineError, match="newer Hookline"), project_state(project.root, "kept").edit() as state:
        state["a"] = 2
    assert json.loads(file.read_text())["version"] == 2
