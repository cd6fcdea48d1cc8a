"""Random edits, deletes, commits, kills and restores. Each save that is listed must bring back every byte."""

import os
import random
import shutil
import signal
import sys
from itertools import count

import pytest

from hookline import Checkpoints, Restore
from hookline.checkpoints import survey  # noqa: F401 (or each forked process would spend its steps on importing it)
from tests.packs.test_undo import ODD_NAMES, tree

NAMES = ["a", "b", "d/a", "d/b", "d/e/a", "b/inner", "d/e", *ODD_NAMES[:7]]


def dies_after(steps, work):
    """Do the work in a process that is killed at its nth call of a system or file function, or never with None."""
    pid = os.fork()
    if pid == 0:
        calls = count()

        def step(frame, event, function):
            is_system = event == "c_call" and function.__name__ in ("open", "write", "replace", "rename", "unlink")
            if is_system and next(calls) == steps:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            if steps is not None:
                sys.setprofile(step)
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


class Work:
    def __init__(self, box, seed):
        self.box, self.root, self.chance = box, str(box.root), random.Random(seed)
        self.store = Checkpoints(self.root)
        self.promised = {}  # for each save, the files that it must bring back
        self.kills = 0

    def files(self):
        return {path: state for path, state in tree(self.root).items() if ".hookline-draft-" not in path}

    def remove(self, path):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif os.path.lexists(path):
            path.unlink()

    def edit(self):
        path = self.box.root / self.chance.choice(NAMES)
        for parent in reversed(path.relative_to(self.root).parents[:-1]):
            if (self.box.root / parent).is_symlink() or (self.box.root / parent).is_file():
                (self.box.root / parent).unlink()
        self.remove(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        if self.chance.random() < 0.15:
            path.symlink_to(self.chance.choice(["nowhere", "a"]))
        else:
            path.write_bytes(self.chance.choice([b"", b"a\r\n", b"a\n", self.chance.randbytes(3000)]))
            path.chmod(self.chance.choice([0o644, 0o755]))

    def delete(self):
        name = self.chance.choice([*NAMES, "d"])
        path = self.box.root / name
        if os.path.realpath(path.parent) != str(path.parent):
            return
        doomed = {each: state for each, state in self.files().items() if f"{each}/".startswith(f"{path}/")}
        if not self.may_die(lambda: self.store.save(self.root, "rm", [str(path)]), doomed):
            self.remove(path)

    def commit(self):
        self.box.git("add", "-A")
        self.box.git("commit", "-qm", "work", "--allow-empty")

    def prompt(self):
        self.may_die(lambda: self.store.save(self.root, "the prompt"), self.files())

    def restore(self):
        if not self.promised:
            return
        save = self.store.find(self.chance.choice(list(self.promised)))
        before = self.files()
        restore = Restore(self.store, save)
        names = {os.path.join(self.root, difference.name) for difference in restore.differences}
        replaced = {path: state for path, state in before.items() if path in names}
        known = len(self.promised)
        was_killed = self.may_die(restore.apply, replaced)

        after = self.files()
        moved = [state for path, state in after.items() if ".before-undo-" in path]
        for path, state in before.items():
            is_saved = path in replaced and len(self.promised) > known
            assert after.get(path) == state or is_saved or state in moved
        assert was_killed or self.promised[save.id].items() <= after.items()

    def may_die(self, work, files):
        """A save that the work leaves, killed or not, promises these files."""
        was_killed = dies_after(self.chance.choice([None, self.chance.randrange(40)]), work)
        self.kills += was_killed
        for save in self.store.saves():
            self.promised.setdefault(save.id, files)
        assert was_killed or not files or files in self.promised.values()
        return was_killed


@pytest.mark.parametrize("seed", range(int(os.environ.get("HOOKLINE_TEST_SEEDS", 4))))
@pytest.mark.slow
def test_nothing_is_lost(bare, seed):
    bare.git("config", "core.autocrlf", ["false", "true", "input"][seed % 3])
    bare.git("config", "core.safecrlf", "false")
    work = Work(bare, seed)
    actions = [work.edit] * 5 + [work.delete] * 2 + [work.restore] * 2 + [work.prompt, work.commit]
    for _ in range(120):
        work.chance.choice(actions)()
    assert work.kills
    assert work.promised
    for save_id, files in work.promised.items():
        restore = Restore(work.store, work.store.find(save_id))
        restore.apply()
        assert (restore.lost, restore.doubts) == ({}, [])
        assert files.items() <= work.files().items()
