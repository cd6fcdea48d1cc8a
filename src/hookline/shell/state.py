"""What is known so far while one line is read."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from .holes import MARK, UNSEEN, Holes, upstream
from .model import Command, Glob, Redirect
from .scope import CWD, Changes, Scope
from .syntax import Node

Status: TypeAlias = bool | None
"""Whether a command succeeds, if the line alone says so."""
UserWrappers: TypeAlias = Mapping[str, Mapping[str, Any]]
_MAX_GUESSES = 200


class Context:
    """What a command inherits from the constructs around it."""

    via: tuple[tuple[str, ...], ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    redirects: tuple[Redirect, ...] = ()
    stdin: str | None = None  # None is the agent's own.
    feeders: tuple[Command, ...] = ()
    stdout: list[str] | None = None  # Collects the output, if anything will read it.
    silenced = False  # If nothing will, it goes to /dev/null.

    def but(self, **changes: object) -> Context:
        context = Context()
        context.__dict__ = self.__dict__ | changes
        return context

    def print_unknown(self) -> None:
        if self.stdout is not None:
            self.stdout.append(UNSEEN + "\n")


class State:
    """Every part of the reader takes this. `walk` is handed in because it imports the parts that call it back."""

    def __init__(
        self,
        scope: Scope,
        wrappers: UserWrappers | None,
        walk: Callable[[State, Node, Context], Status],
    ) -> None:
        self.scope, self.wrappers, self.walk = scope, wrappers, walk
        self.holes = Holes()
        self.commands: list[Command] = []
        self.errors: list[str] = []
        self.texts: list[str] = []
        self.written: dict[str, str] = {}  # The content of the files that the line writes.
        self.depth = 0
        self.width = 1  # How many times over the current command is read, for loops and alternatives.
        self.ended = False  # The path being followed has reached `exit`, `return`, `break` or `continue`.
        self.landings: list[tuple[str, int, list[Changes]]] = []  # Where a jump can go, and the jumps so far.
        self.locals: list[Changes] = []  # For each running function, the values that `local` has hidden.
        self.traps: list[tuple[str, Context]] = []
        self.calls: list[tuple[object, tuple[str, ...]]] = []  # The running functions and scripts, with arguments.
        self.branches = 0  # Counts the branches taken on a guess.
        self.guesses: set[str] = set()
        self.blind = False  # Code that could not be read has run in this shell, and may have set anything.

    def guess(self, text: str) -> str:
        """Note a value that is likely but not sure, so that no branch is ruled out because of it."""
        if len(self.guesses) > _MAX_GUESSES or len(text) > 1000:
            self.blind = True
        else:
            self.guesses.update(text.split())
        return text

    def is_sure(self, text: str) -> bool:
        if self.blind or MARK in text or isinstance(text, Glob):
            return False
        return not any(guess in text for guess in self.guesses)

    def path(self, word: str) -> str | None:
        """The absolute path that a word names, if that is known."""
        if MARK in word or isinstance(word, Glob):
            return None
        return absolute(word, None if word.startswith("/") else self.scope.text(CWD))

    def file(self, word: str) -> str | None:
        """A file's key in `written`: its path, or the spelling of an unknown one, as in `>"$tmp"; sh "$tmp"`."""
        if MARK not in word:
            return self.path(word)
        spelling = self.holes.spell(word).replace("{", "").replace("}", "")
        return MARK + spelling if "$" in spelling else None

    def enter(self, folder: str | None) -> None:
        """Change the working folder to an absolute path, or to somewhere unknown."""
        value = (folder,) if folder else None
        self.scope.set("OLDPWD", self.scope.values.get(CWD))
        self.scope.set(CWD, value)
        self.scope.set("PWD", value)

    def write(self, path: str, text: str, append: bool) -> None:
        """Remember a file's content. What was written before may survive on another branch, so it is kept then."""
        if append and path not in self.written and MARK not in path:
            text = f"{self.holes.new('…', file=path)}\n{text}"
        elif append or self.branches:
            text = self.written.get(path, "") + text
        self.scope.spend(len(text) / 50_000)
        self.written[path] = text

    def environment(self, context: Context) -> dict[str, str]:
        """The variables that the line gives to a program."""
        values, env = self.scope.values, {}
        self.scope.spend(len(self.scope.exported) / 20)
        for name in self.scope.exported:
            if values.get("+" + name) and (value := values.get(name)):
                env[name] = value[0] if isinstance(value, tuple) else self.holes.new("$" + name)
        env.update(context.env)
        return env

    def record(self, argv: Sequence[str], context: Context) -> int:
        """List a command, and give its place in the list."""
        words, env, feeders = tuple(argv), context.env, context.feeders
        spell = self.holes.spell
        if MARK in (joined := "".join(words)):
            words = tuple(map(spell, words))
            if printed_by := self.holes.feeders(joined):
                feeders = upstream([*feeders, *printed_by])
        if env or self.scope.exported:
            env = tuple((name, spell(value)) for name, value in self.environment(context).items())
        self.scope.spend(len(words) / 20)
        command = Command(words, self.scope.text(CWD), context.redirects, env, context.via, feeders)
        self.commands.append(
            command._replace(silenced=True) if context.silenced and context.stdout is None else command
        )
        return len(self.commands) - 1

    def mark_unread(self, place: int) -> None:
        self.commands[place] = self.commands[place]._replace(runs_unknown_text=True)


def absolute(word: str, cwd: str | None) -> str | None:
    if not word.startswith("/"):
        if not cwd or not word:
            return None
        word = f"{cwd}/{word}"
    return "/" + os.path.normpath(word).lstrip("/")  # POSIX lets a path keep two leading slashes.
