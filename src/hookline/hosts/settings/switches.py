"""The settings of an agent that keep Hookline's hooks from running. Each agent's module has a table of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

ENVIRONMENT = "the environment"  # in the place of a file; like a .env file, it has its variables under "env"
ALL_INSTALLS = ("project", "user", "managed")

# Whether a value switches hooks off, or None if it is not of the type that the agent expects.
Test = Callable[[object], bool | None]


class Switch(NamedTuple):
    key: str
    """With dots between the names of nested tables."""
    turns_off: Test
    files: Sequence[str]
    """Named as in `Settings.layers`, the weakest first. The last that has the key decides."""
    also: Sequence[str] = ()
    """Other names for the key, which count in a file that lacks it."""
    cannot_undo: Sequence[str] = ()
    """Those files that can switch hooks off, but not on again."""
    installs: Sequence[str] = ("project", "user")
    """Those whose hooks it stops."""
    advice: str = "Remove it."
    only_when: str = ""
    """The condition under which it has an effect, if that cannot be checked. It completes "... does not run hooks"."""


def is_true(value: object) -> bool | None:
    if isinstance(value, bool):
        return value
    return None


def is_false(value: object) -> bool | None:
    if isinstance(value, bool):
        return not value
    return None


def is_set(value: object) -> bool:
    """For an environment variable."""
    return str(value).strip().lower() in ("1", "true", "yes", "on")


def lists(name: str) -> Test:
    def test(value: object) -> bool | None:
        if isinstance(value, list):
            return name in value
        return None

    return test


def managed_locks(files: Sequence[str]) -> list[Switch]:
    """An administrator's ways to allow only their own hooks. Copilot has copied them from Claude Code."""
    return [
        Switch("allowManagedHooksOnly", is_true, files),
        Switch("strictPluginOnlyCustomization", _locks_hooks, files),
    ]


def _locks_hooks(value: object) -> bool | None:
    if isinstance(value, bool):
        return value
    return lists("hooks")(value)


def hookline_variable(files: Sequence[str]) -> Switch:
    """HOOKLINE=0, in the files whose variables the agent passes on to its hooks."""
    return Switch("env.HOOKLINE", lambda value: str(value) == "0", files)
