"""Python handlers: the `@hook` decorator, and the loading of the files that use it."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from hookline.base import file_changes, system, user_code
from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any, TypeVar, get_args
from hookline.config import match_keys
from hookline.engine.hook import DEFAULT_TIMEOUT, Hook, Mode, OnFailure
from hookline.model.event import HookEvent
from hookline.model.verdict import SILENCE, Verdict, merge_all

HandlerResult = Verdict | Sequence[Verdict | None] | None
Handler = TypeVar("Handler", bound=Callable[[HookEvent], HandlerResult])
T = TypeVar("T")

_COROUTINE_FLAG = 0x80  # inspect.CO_COROUTINE, without the cost of importing inspect
_collectors: list[list[Hook]] = []  # `@hook` adds to the last of these


def hook(
    event: str | Sequence[str],
    *,
    name: str | None = None,
    timeout: float = float(DEFAULT_TIMEOUT),
    on_failure: OnFailure = "deny",
    background: bool = False,
    mode: Mode = "enforce",
    together: bool = False,
    pure: bool = False,
    max_denials: int | None = None,
    matches: str | Sequence[str] = (),
    ignores: str | Sequence[str] = (),
    **match: str | bool | Mapping[str, Any] | Sequence[str | Mapping[str, Any]],
) -> Callable[[Handler], Handler]:
    """Call the function at `event`, or at each of a list, whenever the match keys (`tool`, `path` and so on) hold.

    Hooks that follow one another with `together` run in parallel, and all their denials are reported.
    A pack's hook that is `pure` has no side effects, and so takes part in `hookline replay`.
    `matches` and `ignores` are examples for `hookline test`. The function itself is left as it is.
    """
    events = match_keys.as_list(event)
    if callable(event) or not events:
        raise HooklineError('@hook needs an event, as in @hook("pre-tool")')

    def register(function: Handler) -> Handler:
        hook_name = name or function.__name__
        code = getattr(function, "__code__", None)  # not every callable has it
        mistakes = list(_check_arguments(events, match, timeout, on_failure, max_denials))
        if mode not in get_args(Mode):
            mistakes.append('mode: expected "enforce" or "audit".')
        if code and code.co_flags & _COROUTINE_FLAG:
            mistakes.append("a handler cannot be async. Call asyncio.run() inside a plain function.")
        if mistakes:
            raise HooklineError(f"@hook on {hook_name}: {' '.join(mistakes)}")
        if _collectors:  # there is none when a test imports the file
            declared = Hook(
                hook_name,
                events[0],
                "handler",
                as_hook_function(function),
                file="",  # whoever collects it knows the file
                matcher=match_keys.build_matcher(match),
                timeout=timeout,
                on_failure=on_failure,
                background=background,
                mode=mode,
                together=together,
                pure=pure,
                max_denials=max_denials,
                matches=tuple(match_keys.as_list(matches)),
                ignores=tuple(match_keys.as_list(ignores)),
            )
            _collectors[-1] += [declared._replace(event=each) for each in dict.fromkeys(events)]
        return function

    return register


def _check_arguments(
    events: list[str], match: Mapping[str, Any], timeout: object, on_failure: object, max_denials: object
) -> Iterator[str]:
    for event in events:
        yield from match_keys.check_event_name(event)
        yield from (f"{key}: {text}" for key, text in match_keys.check_all_keys(match, event))
    if on_failure not in get_args(OnFailure):
        yield 'on_failure: expected "deny" or "warn".'
    if not isinstance(timeout, int | float) or timeout <= 0:
        yield "timeout: expected a number of seconds above 0."
    if max_denials is not None and (not isinstance(max_denials, int) or max_denials < 1):
        yield "max_denials: expected a whole number above 0."


def declare(hooks: list[Hook]) -> None:
    """Add finished hooks to those being collected. Nothing collects when a test calls a pack's function."""
    if _collectors:
        _collectors[-1].extend(hooks)


@contextmanager
def collecting() -> Iterator[list[Hook]]:
    """The hooks that `@hook` makes while the block runs."""
    _collectors.append([])
    try:
        yield _collectors[-1]
    finally:
        _collectors.pop()


def load(file: str, execute: Callable[[str], None]) -> list[Hook]:
    """The hooks in a handler file, each named `file.function`."""
    with collecting() as hooks:
        user_code.loaded = True
        _contain(execute, file)
    stem = os.path.basename(file).removesuffix(".py")
    return [declared._replace(name=f"{stem}.{declared.name}", file=file) for declared in hooks]


def as_hook_function(function: Callable[[HookEvent], HandlerResult]) -> Callable[[HookEvent], Verdict]:
    module = getattr(function, "__module__", None) or ""
    if module.startswith("hookline.packs."):  # Hookline's own leave the process as it is
        return lambda event: _as_verdict(function(event))
    user_code.loaded = True
    file_changes.install_listeners()  # for a pack; a handler file has them already
    return partial(_call, function)


def _call(function: Callable[[HookEvent], HandlerResult], event: HookEvent) -> Verdict:
    user_code.called = True
    module_count = len(sys.modules)
    try:
        return _as_verdict(_contain(function, event))
    finally:
        if len(sys.modules) != module_count:
            new_modules = list(sys.modules)[module_count:]
            if not all(name.startswith("hookline.") for name in new_modules):
                user_code.imported_in_call = True


def _contain(function: Callable[[Any], T], argument: object) -> T:
    """Call a user's code, and keep from the other hooks what would break them.

    If the code forks, only this process comes back from it. Otherwise the copy would answer the call too.
    """
    pid, folder = os.getpid(), os.getcwd()
    exit_status = 0
    try:
        return function(argument)
    except BaseException as error:
        exit_status = _exit_status(error)
        raise
    finally:
        user_code.flush()
        system.exit_if_forked(pid, exit_status)
        system.reset_child_signal()
        os.chdir(folder)


def _exit_status(error: BaseException) -> int:
    if isinstance(error, SystemExit) and isinstance(error.code, int | None):
        return error.code or 0
    return 1


def _as_verdict(result: object) -> Verdict:
    if result is None:
        return SILENCE
    if isinstance(result, Verdict):
        _check_verdict(result)
        return result
    if isinstance(result, list | tuple):
        return merge_all(map(_as_verdict, result))
    raise HooklineError(
        f"it returned {result!r:.80}, and a handler returns None, or deny(), ask(), allow(), context(), warn(), "
        "rewrite(), replace_output(), halt() or export(), or a list of those"
    )


def _check_verdict(verdict: Verdict) -> None:
    """Fail here, where the hook at fault is known, and not later when the reply is written."""
    if verdict.input is not None:
        raise HooklineError("it set `input`, which only the engine does. Return rewrite(...) to change a call")
    if verdict.input_changes:
        json.dumps(verdict.input_changes, allow_nan=False)
    if verdict.output is not None:
        json.dumps(verdict.output, allow_nan=False)
    for variable in verdict.env or ():
        if not re.fullmatch(r"[A-Za-z_]\w*", variable, re.ASCII):
            raise HooklineError(f'it exported "{variable}", which is not a name for a variable')
