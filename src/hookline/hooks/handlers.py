"""Python handlers: the `@hook` decorator, and the loading of the files that use it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from hookline.base.errors import HooklineError
from hookline.config import match_keys
from hookline.engine.hook import DEFAULT_TIMEOUT, Hook
from hookline.engine.matcher import Matcher
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict

Answer = Verdict | Sequence[Verdict | None] | None
Handler = TypeVar("Handler", bound=Callable[[Event], Answer])

_COROUTINE = 0x80  # inspect.CO_COROUTINE, without the cost of importing inspect
_collected: list[list[Hook]] = []


def hook(
    event: str,
    *,
    name: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    on_failure: str = "deny",
    background: bool = False,
    together: bool = False,
    pure: bool = False,
    matches: Sequence[str] = (),
    ignores: Sequence[str] = (),
    **match: str | Sequence[str] | Mapping[str, Any],
) -> Callable[[Handler], Handler]:
    """Call the function at `event`, whenever the match keys (`tool`, `command`, `path` and so on) hold.

    Hooks that follow one another with `together` run side by side, and all their denials are reported.
    A pack's hook that is `pure` has no side effects, and so takes part in `hookline replay`.
    `matches` and `ignores` are examples for `hookline test`. The function itself is left as it is.
    """
    if callable(event):
        raise HooklineError('@hook needs an event, as in @hook("pre-tool")')
    problems = [*match_keys.in_event(event), *(f"{key}: {text}" for key, text in match_keys.in_keys(match, event))]
    if on_failure not in ("deny", "warn"):
        problems.append('on_failure: expected "deny" or "warn".')
    if not isinstance(timeout, int | float) or timeout <= 0:
        problems.append("timeout: expected a number of seconds above 0.")

    def register(function: Handler) -> Handler:
        own_name = name or function.__name__
        code = getattr(function, "__code__", None)
        if code and code.co_flags & _COROUTINE:
            problems.append("a handler cannot be async. Call asyncio.run() inside a plain function.")
        if problems:
            raise HooklineError(f"@hook on {own_name}: {' '.join(problems)}")
        if _collected:
            _collected[-1].append(
                Hook(
                    own_name,
                    event,
                    "handler",
                    partial(_call, function),
                    code.co_filename if code else "",
                    Matcher(match),
                    timeout=timeout,
                    on_failure=on_failure,
                    background=background,
                    together=together,
                    pure=pure,
                    matches=tuple(matches),
                    ignores=tuple(ignores),
                )
            )
        return function

    return register


@contextmanager
def collecting() -> Iterator[list[Hook]]:
    """The hooks that `@hook` makes while the block runs."""
    _collected.append([])
    try:
        yield _collected[-1]
    finally:
        _collected.pop()


def load(file: str, execute: Callable[[str], None]) -> list[Hook]:
    """The hooks in a handler file, each named `file.function`."""
    with collecting() as found:
        execute(file)
    stem = os.path.basename(file).removesuffix(".py")
    return [each._replace(name=f"{stem}.{each.name}", file=file) for each in found]


def _call(function: Callable[[Event], Answer], event: Event) -> Verdict:
    """The next handler is not to see this one's changes to the input or to the working folder."""
    folder = os.getcwd()
    try:
        return _verdict(function(event.view(tool_input=dict(event.tool_input))))
    finally:
        os.chdir(folder)


def _verdict(answer: object) -> Verdict:
    if answer is None:
        return SILENCE
    if isinstance(answer, Verdict):
        if answer.input:
            json.dumps(answer.input, allow_nan=False)  # fail here, where the hook is known, and not in the reply
        if bad := [name for name in answer.env or () if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)]:
            raise HooklineError(f'it exported "{bad[0]}", which is not a name for a variable')
        return answer
    if not isinstance(answer, list | tuple):
        raise HooklineError(
            f"it returned {answer!r:.80}, and a handler returns None, or deny(), ask(), allow(), context(), warn(), "
            "rewrite() or export(), or a list of those"
        )
    merged = SILENCE
    for each in answer:
        merged = merged.merge(_verdict(each))
    return merged
