"""Packs: named sets of hooks that a project turns on with `[packs.NAME]`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from hookline.base import paths
from hookline.base.errors import HooklineError, suggest
from hookline.base.file_changes import FileChanges
from hookline.base.lazy import import_name, lazy
from hookline.base.problems import describe
from hookline.base.quick_typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast
from hookline.config.files import load_config
from hookline.config.values import Config
from hookline.engine.hook import Hook
from hookline.engine.sources import LOCAL, MANAGED, PROJECT, SHARED, USER
from hookline.hooks import handlers
from hookline.hooks.pack_detection import ScrapiMarker

if TYPE_CHECKING:
    import click

    from hookline.hooks.pack_setup import PackSetup

T = TypeVar("T")

ENTRY_POINT_GROUP = "hookline.packs"
BUILT_IN = ("safety", "undo", "readonly", "deploy", "cxas", "tasks")

# Importing either of these would add half to the time of a one-shot call, and most calls need neither.
_entry_points = lazy("importlib.metadata", "entry_points")
_convert = lazy("hookline.config.check", "convert")


class Pack(NamedTuple):
    """What a package offers under the `hookline.packs` entry point."""

    hooks: Callable[[str, Any], None]
    """Declares the hooks with `@hook`, given the project's folder and the options."""
    options: type | None = None
    """A dataclass, TypedDict or msgspec Struct. The pack's table in the config is made into an instance of it."""
    detect: Callable[[str], bool] = lambda project_dir: False
    """Whether `init` should turn the pack on."""
    install: "Callable[[PackSetup], None]" = lambda setup: None
    """The pack's part in each `init`, while it is on."""
    checks: Callable[[str, Any], Iterable[str]] = lambda project_dir, options: ()
    """The problems in the project, each with its fix, for `hookline test` and `hookline doctor`."""
    commands: "Callable[[], Iterable[click.Command]]" = tuple
    switched_off: Callable[[str], Iterable[str]] = lambda project_dir: ()
    """The names of its hooks that the project's own files switch off."""
    watches: tuple[str, ...] = ()
    """Files and folders, relative to the project. When one of them changes, the hooks are declared again."""
    groups: Mapping[str, str] = {}
    """The group of each hook whose name does not start with it. So a hook can join a group and keep its name."""


def names() -> list[str]:
    """All the packs that are installed."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(_entry_points(group=ENTRY_POINT_GROUP).names)]))


def find(name: str) -> Pack:
    if name in BUILT_IN:
        pack = import_name(f"hookline.packs.{name}", "pack")
    else:
        installed = _entry_points(group=ENTRY_POINT_GROUP)
        if name not in installed.names:
            raise HooklineError(f'no pack "{name}" is installed beside Hookline. {suggest(name, names())}')
        try:
            pack = installed[name].load()
        except (Exception, SystemExit) as error:
            raise _broken(name, error) from None
    if not isinstance(pack, Pack):
        raise HooklineError(f'the entry point of the pack "{name}" is not a hookline.Pack')
    return pack


def ask_each(question: Callable[[Pack], T], report: Callable[[str], None]) -> dict[str, T]:
    """Each installed pack's answer. One that is broken is reported and left out, as it need not even be in use."""
    answers = {}
    for name in names():
        try:
            answers[name] = question(find(name))
        except HooklineError as error:
            report(str(error))
        except (Exception, SystemExit) as error:
            report(str(_broken(name, error)))
    return answers


def _broken(name: str, error: BaseException) -> HooklineError:
    return HooklineError(f'the installed pack "{name}" is broken ({describe(error).text}). Upgrade or uninstall it.')


def turn_on_detected(config: Config, project_dir: str, changes: FileChanges) -> None:
    """Add the cxas pack to the config of a SCRAPI project, which may have become one after `hookline init`."""
    if "cxas" in config.packs or not os.path.exists(config.file):
        return
    marker = ScrapiMarker(project_dir)
    changes.note(cast(str, marker))
    if os.fspath(marker):
        config.packs["cxas"] = {}


def load(name: str, config: Config, project_dir: str, changes: FileChanges | None = None) -> list[Hook]:
    """The hooks of a pack that the config turns on, each named `pack.function`."""
    pack = find(name)
    options = _options(name, pack, config)
    if changes:
        for path in pack.watches:
            changes.note(os.path.join(project_dir, path))
    with handlers.collecting() as declared:
        pack.hooks(project_dir, options)
    off = set(pack.switched_off(project_dir))
    hooks = []
    for hook in declared:
        full_name = f"{name}.{hook.name}"
        if hook.name in pack.groups:
            hook = hook._replace(group=pack.groups[hook.name])
        hooks.append(hook._replace(name=full_name, kind="pack", file=config.file, enabled=full_name not in off))
    return hooks


def check(config: Config, project_dir: str) -> list[str]:
    """The problems that the packs which are on find in the project."""
    problems = []
    for name in config.packs:
        if name in config.disabled:
            continue
        pack = find(name)
        problems += [f"{name}: {text}" for text in pack.checks(project_dir, _options(name, pack, config))]
    return problems


def pack_options(project_dir: str, name: str) -> Any:
    """For a pack's commands: its options in this project, or None if it is not on."""
    for config in _configs(project_dir):
        if name in config.packs:
            return _options(name, find(name), config)
    return None


def _configs(project_dir: str) -> Iterator[Config]:
    """The configs that can turn a pack on in a project. Its own comes first."""
    own = load_config(PROJECT, project_dir)
    turn_on_detected(own, project_dir, FileChanges())
    yield own
    for policy in own.extends:
        yield load_config(SHARED.in_folder(os.path.join(SHARED.folder(project_dir), policy.name)), project_dir)
    yield load_config(LOCAL, project_dir)
    if os.path.exists(paths.user_launcher()):
        yield load_config(USER, project_dir)
    if os.path.exists(paths.managed_launcher()):
        yield load_config(MANAGED, project_dir)


def _options(name: str, pack: Pack, config: Config) -> Any:
    table = config.packs[name]
    if pack.options is dict:
        return dict(table)
    if not table:  # then the defaults will do, unless some option is required
        if pack.options is None:
            return None
        if not getattr(pack.options, "__required_keys__", None):
            with suppress(TypeError):
                return pack.options()
    return _convert(table, pack.options, config.label, f"[packs.{name}]")
