"""What is known so far while one line is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from hookline.base import system
from hookline.base.quick_typing import TypeAlias
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT, Placeholders, flatten_feeders, is_unresolved
from hookline.shell.bash.scope import CWD, EXPORTED_PREFIX, Changes, Scope, scalar
from hookline.shell.bash.syntax import Node
from hookline.shell.model import Command, Redirect, absolute_path, path_as_value
from hookline.shell.wrappers import UserWrappers

Status: TypeAlias = bool | None
"""Whether a command succeeds, or None if the line alone does not say."""
_MAX_GUESSES = 200
_MAX_GUESS_LENGTH = 1000


class Context:
    """What a command inherits from the constructs around it."""

    via: tuple[tuple[str, ...], ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    redirects: tuple[Redirect, ...] = ()
    stdin: str | None = None  # None means the input that the agent gives to the whole line.
    feeders: tuple[Command, ...] = ()  # The commands whose output reaches this one.
    stdout: list[str] | None = None  # Collects the output, if anything will read it.
    silenced = False  # The output is redirected to /dev/null.
    elsewhere = False  # It runs on another machine or in a container.

    def replace(self, **changes: object) -> Context:
        """A copy with some fields changed."""
        context = Context()
        context.__dict__ = self.__dict__ | changes
        return context

    def through(self, step: tuple[str, ...]) -> Context:
        """A copy with one more entry in `via`."""
        return self.replace(via=(*self.via, step))

    def input_text(self) -> str:
        if self.stdin is None:
            return UNKNOWN_TEXT
        return self.stdin

    def print_unknown(self) -> None:
        """Note that the command prints something that cannot be known."""
        if self.stdout is not None:
            self.stdout.append(UNKNOWN_TEXT + "\n")


class JumpTarget:
    """A construct that `return`, `break` or `continue` can leave."""

    def __init__(self, keyword: str, checkpoint: int) -> None:
        self.keyword = keyword
        self.checkpoint = checkpoint  # Of the scope, where the construct starts.
        self.outcomes: list[Changes] = []  # What had changed at each jump to here.


class State:
    """Everything that the reader knows about one line.

    Shell syntax is recursive: a word can hold commands, and a script can start programs. The lower modules reach
    `walk` and `launch` through this object, so that imports go one way only.
    """

    def __init__(
        self,
        scope: Scope,
        wrappers: UserWrappers | None,
        walk: Callable[[State, Node, Context], Status],
        launch: Callable[[State, list[str], Context], None],
    ) -> None:
        self.scope = scope
        self.wrappers = wrappers
        self.walk = walk
        self.launch = launch
        self.placeholders = Placeholders()

        # The result.
        self.commands: list[Command] = []
        self.errors: list[str] = []
        self.texts: list[str] = []

        # Where the reader is.
        self.depth = 0
        self.repetitions = 1  # How many times the current command is read, because of loops and alternatives.
        self.path_ended = False  # The path being followed has reached `exit`, `return`, `break` or `continue`.
        self.jump_targets: list[JumpTarget] = []
        self.calls: list[tuple[object, tuple[str, ...]]] = []  # The running functions and scripts, with arguments.
        self.locals: list[Changes] = []  # For each running function, the values that `local` has hidden.

        # What the line has left behind.
        self.written_files: dict[str, str] = {}  # The content of each file that the line writes, by `file_key`.
        self.traps: list[tuple[str, Context]] = []

        # What is in doubt.
        self.uncertain_branches = 0  # Counts the branches that were followed though they may not run.
        self.guesses: set[str] = set()
        self.doubts_all_values = False  # Code that could not be read may have set any variable.

    def guess(self, text: str) -> str:
        """Note a value that is likely but not sure, so that no branch is ruled out because of it."""
        if len(self.guesses) > _MAX_GUESSES or len(text) > _MAX_GUESS_LENGTH:
            self.doubts_all_values = True
        else:
            self.guesses.update(text.split())
        return text

    def is_sure(self, text: str) -> bool:
        """Whether a value is known well enough to rule out a branch."""
        if self.doubts_all_values or is_unresolved(text):
            return False
        return not any(guess in text for guess in self.guesses)

    def path(self, word: str) -> str | None:
        """The absolute path that a word names, with forward slashes, if that is known."""
        if is_unresolved(word):
            return None
        if word.startswith("/"):  # Asking for the folder would read the command once for each possible folder.
            return path_as_value(word, None)
        return path_as_value(word, self.scope.text(CWD))

    def file_key(self, word: str) -> str | None:
        """A file's key in `written_files`: its path, or how an unknown path is written, as in `>"$tmp"; sh "$tmp"`."""
        if MARK not in word:
            return self.path(word)
        spelling = self.placeholders.render(word).replace("{", "").replace("}", "")
        if "$" not in spelling:
            return None
        return MARK + spelling

    def change_folder(self, folder: str | None) -> None:
        """Change the working folder to an absolute path, or to somewhere unknown."""
        value = scalar(folder)
        self.scope.set("OLDPWD", self.scope.values.get(CWD))
        self.scope.set(CWD, value)
        self.scope.set("PWD", value)

    def write(self, key: str, text: str, append: bool) -> None:
        """Remember a file's content. After an uncertain branch the old content may still be there, so it is kept."""
        if append and key not in self.written_files and MARK not in key:
            text = f"{self.placeholders.add_file(key)}\n{text}"
        elif append or self.uncertain_branches:
            text = self.written_files.get(key, "") + text
        self.scope.spend(len(text) / 50_000)
        self.written_files[key] = text

    def environment(self, context: Context) -> dict[str, str]:
        """The variables that the line gives to a program."""
        scope = self.scope
        scope.spend(len(scope.ever_exported) / 20)
        env = {}
        for name in scope.ever_exported:
            value = scope.values.get(name)
            if not value or not scope.values.get(EXPORTED_PREFIX + name):
                continue
            if isinstance(value, tuple):
                env[name] = value[0]
            else:
                env[name] = self.placeholders.add("$" + name)
        env.update(context.env)
        return env

    def record(self, argv: Sequence[str], context: Context) -> int:
        """Add a command to the result, and return its index in `commands`."""
        words, env, feeders = tuple(argv), context.env, context.feeders
        all_text = "".join(words)
        if MARK in all_text:
            words = self.render(words)
            printed_by = self.placeholders.feeders(all_text)
            if printed_by:
                feeders = flatten_feeders([*feeders, *printed_by])
        if env or self.scope.ever_exported:
            env = tuple((name, self.placeholders.render(value)) for name, value in self.environment(context).items())
        self.scope.spend(len(words) / 20)
        silenced = context.silenced and context.stdout is None
        cwd = self.scope.text(CWD)
        if cwd and system.IS_WINDOWS:
            cwd = absolute_path(cwd, None)
        self.commands.append(
            Command(
                words, cwd, context.redirects, env, context.via, feeders, silenced=silenced, elsewhere=context.elsewhere
            )
        )
        return len(self.commands) - 1

    def render(self, words: Iterable[str]) -> tuple[str, ...]:
        """The words as callers see them, with no placeholders."""
        return tuple(map(self.placeholders.render, words))

    def mark_unread(self, index: int) -> None:
        """Note that the command at this index runs some text that could not be read."""
        self.commands[index] = self.commands[index]._replace(runs_unknown_text=True)

    def discard_since(self, command_count: int, context: Context, output_count: int) -> None:
        """Forget the commands and the output after these counts, before a construct is read again."""
        del self.commands[command_count:]
        if context.stdout:
            del context.stdout[output_count:]
