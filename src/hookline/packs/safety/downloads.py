"""`safety.pipe-to-shell`: running a downloaded script that nobody has read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from hookline import Event, Verdict, ask, deny
from hookline.packs.safety import DOWNLOADERS
from hookline.shell import Command, arguments, join_path, saves

VIEWERS = ("cat", "less", "more", "bat", "head", "tail", "nl", "sed", "grep", "rg", "diff", "cmp", "shellcheck")
# Their arguments may name only a list of checksums or a signature, so they count as verifying every download.
VERIFIERS = ("sha256sum", "sha384sum", "sha512sum", "sha1sum", "md5sum", "shasum", "gpg", "gpgv", "cosign", "minisign")
SCRIPT_SUFFIXES = (".ps1", ".cmd", ".bat", ".sh", ".bash", ".zsh", ".py", ".pl", ".rb", ".js")
ARCHIVE_SUFFIXES = (".phar", ".pyz")  # an interpreter runs these, but they are not text that anyone could read
_ADVICE = "Save it to a file, read it, and run it in a separate command."


def check(event: Event) -> Verdict | None:
    if _runs_download(event.commands):
        return deny(f"This runs a download that nobody has read. {_ADVICE}")
    if _runs_download(_with_guesses(event.commands)):
        return ask(f"This may run a download that nobody has read. {_ADVICE}")
    return None


def _with_guesses(commands: Sequence[Command]) -> list[Command]:
    return [each for command in commands for each in (command, *command.guesses)]


def _runs_download(commands: Sequence[Command]) -> bool:
    return _pipes_download_to_interpreter(commands) or _runs_saved_download(commands)


def _pipes_download_to_interpreter(commands: Sequence[Command]) -> bool:
    return any(command.runs_unknown_text and _is_fed_by_download(command) for command in commands)


def _is_fed_by_download(command: Command) -> bool:
    return any(source.program in DOWNLOADERS for source in _with_guesses(command.fed_by))


def _runs_saved_download(commands: Sequence[Command]) -> bool:
    downloads = _Downloads()
    for command in commands:
        if command.program in VERIFIERS:
            downloads = _Downloads()
        if downloads.is_run_unread_by(command):
            return True
        downloads.note_viewed(command)
        downloads.note_saved(command)
    return False


class _Downloads:
    """The files that a shell line has downloaded so far."""

    def __init__(self) -> None:
        self.saved: set[str] = set()
        self.unread: set[str] = set()
        self.named_like_scripts: set[str] = set()  # by their own name or by their URL

    def note_saved(self, command: Command) -> None:
        for path in _paths(command, _download_targets(command)):
            if path.endswith(ARCHIVE_SUFFIXES):
                continue
            self.saved.add(path)
            self.unread.add(path)
            if any(word.endswith(SCRIPT_SUFFIXES) for word in (path, *command.argv)):
                self.named_like_scripts.add(path)
            else:
                self.named_like_scripts.discard(path)

    def note_viewed(self, command: Command) -> None:
        if command.program in VIEWERS and not arguments(command).has("-i", "--in-place"):
            self.unread -= _input_paths(command)

    def is_run_unread_by(self, command: Command) -> bool:
        if not self.saved:
            return False
        program = _program_path(command)
        if program in self.saved:
            # Unless it is named like a script, it may be a compiled program, which nobody could have read.
            return program in self.named_like_scripts and program in self.unread
        if command.runs_unknown_text and any(_input_paths(source) & self.saved for source in command.fed_by):
            return True  # in `cat i.sh | sh`, the output of `cat` goes only to the shell
        return bool(_paths(command, _scripts(command)) & self.unread)


def _download_targets(command: Command) -> Sequence[str]:
    """The files in which the command saves a download."""
    if command.program in DOWNLOADERS:
        return saves(command) or [redirect.target for redirect in command.redirects if redirect.writes]
    if command.program != "tee" or not _is_fed_by_download(command):
        return ()
    if any(redirect.op.startswith("<<") for redirect in command.redirects):  # its input is the heredoc, not the pipe
        return ()
    return arguments(command).operands


def _program_path(command: Command) -> str | None:
    """The file that is started, if the command names it by a path or runs it through a wrapper."""
    if command.argv and ("/" in command.argv[0] or command.via):
        return _path(command, command.argv[0])
    return None


def _scripts(command: Command) -> list[str]:
    """The files that a shell or an interpreter takes its program from."""
    if command.script:
        return [command.script]
    if command.runs_unknown_text:
        operands = arguments(command, ("-o", "-O")).operands
        return [*operands[:1], *_stdin_files(command)]
    return []


def _input_paths(command: Command) -> set[str]:
    return _paths(command, [*command.argv[1:], *_stdin_files(command)])


def _stdin_files(command: Command) -> list[str]:
    return [redirect.target for redirect in command.redirects if redirect.op == "<"]


def _paths(command: Command, words: Iterable[str]) -> set[str]:
    return {_path(command, word) for word in words}


def _path(command: Command, word: str) -> str:
    """Unlike `hookline.shell.files`, this keeps a word such as `$tmp`, and takes it to be the same file each time."""
    if word.startswith("$"):
        return os.path.normpath(word)
    return os.path.normpath(join_path(command.cwd or "", word))
