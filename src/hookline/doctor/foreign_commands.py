"""Check that the programs and scripts in another hook's shell line exist. The line is read, and never run."""

import os
import re
import shutil
from collections.abc import Iterator

from hookline import shell
from hookline.base import paths, system
from hookline.doctor.findings import Finding
from hookline.hooks.interpreters import BY_EXTENSION
from hookline.hosts.base import Host

_SHELL_BUILT_INS = {
    ".", ":", "[[", "alias", "break", "builtin", "cd", "command", "continue", "declare", "disown", "eval", "exec",
    "exit", "export", "getopts", "hash", "let", "local", "mapfile", "popd", "pushd", "read", "readonly", "return",
    "set", "shift", "shopt", "source", "trap", "type", "ulimit", "umask", "unset", "wait",
}  # fmt: skip
_EXISTENCE_TESTS = ("[", "[[", "test", "command", "which", "type", "hash")
_SHELLS = ("sh", "bash", "zsh", "dash")
_OTHER_INTERPRETERS = ("python", "node", "bun", "deno", "ruby", "perl", "source", ".", "uv")
_CODE_OPTIONS = ("-c", "-m", "-e", "-p", "--eval")  # these give an interpreter code or a module in place of a file
_SCRIPT_EXTENSIONS = (*BY_EXTENSION, ".ts")
# The value given to variables such as $CLAUDE_PROJECT_DIR. The real folder might have characters that need quotes.
_PROJECT = "/the-project"


def check(line: str, host: Host, root: str, where: str) -> Iterator[Finding]:
    for name in host.settings.unset:
        if re.search(rf"\$(?:{name}\b|\{{{name}\}})", line):
            if f"{name}=" not in line:
                yield Finding("fault", where, f"{host.title} does not set ${name}. Use {host.settings.anchor}.")
            return
    line = re.sub(r"\$\(git rev-parse --show-toplevel[^)]*\)", "${GIT_PROJECT_DIR}", line)
    with_variables = _project_variables(line) + line
    try:
        commands = shell.read(with_variables, root, home=paths.home()).commands
    except shell.TooDeep:
        return
    yield from _LineChecker(line, list(commands), host, root, where).findings()


def _project_variables(line: str) -> str:
    """Shell code that sets each variable in the line that stands for the project's folder."""
    names = dict.fromkeys(re.findall(r"\$\{?([A-Z]+_PROJECT_DIR)\b", line))
    return "".join(f"{name}={_PROJECT}; " for name in names)


class _LineChecker:
    """A line that tests for a file or program first, or ignores its failure, expects that it may be missing."""

    def __init__(self, line: str, commands: list[shell.Command], host: Host, root: str, where: str) -> None:
        self.line = line
        self.commands = commands
        self.host = host
        self.root = root
        self.where = where
        self.tests = [command for command in commands if command.program in _EXISTENCE_TESTS and not command.via]

    def findings(self) -> Iterator[Finding]:
        for command in self.commands:
            if command.cwd is not None and _is_started_by_the_line(command):
                yield from self._check_program(command, command.cwd)
                yield from self._check_script(command, command.cwd)

    def _check_program(self, command: shell.Command, cwd: str) -> Iterator[Finding]:
        word = command.argv[0]
        if isinstance(word, shell.Unknown) or word in _SHELL_BUILT_INS:
            return
        if "/" not in word:
            if not (self.tests or self._failure_is_ignored(word, command) or shutil.which(word)):
                yield self._fault(f"`{word}` is not on the PATH, so this hook does nothing. Install it.")
            return
        path = self._resolve(word, cwd)
        if os.path.exists(path) and not system.is_executable(path):
            yield self._fault(f"{os.path.relpath(path, self.root)} is not executable. Run `chmod +x` on it.")
        yield from self._check_path(word, command, cwd)

    def _check_script(self, command: shell.Command, cwd: str) -> Iterator[Finding]:
        script = _script_of(command)
        if script and not isinstance(script, shell.Unknown):
            yield from self._check_path(script, command, cwd)

    def _check_path(self, word: str, command: shell.Command, cwd: str) -> Iterator[Finding]:
        may_be_missing = self._failure_is_ignored(word, command) or self._is_tested(word)
        if not may_be_missing and not os.path.exists(self._resolve(word, cwd)):
            yield self._fault(f"{_in_project(word)} does not exist. Restore it, or remove the entry.")
        anchor = self.host.settings.anchor
        if anchor and cwd == self.root and not os.path.isabs(word):
            text = f"{word} is a relative path, so it is not found from a subfolder. Start it with {anchor}/."
            yield Finding("warning", self.where, text)

    def _fault(self, text: str) -> Finding:
        return Finding("fault", self.where, text)

    def _resolve(self, word: str, cwd: str) -> str:
        return os.path.normpath(os.path.join(cwd, word)).replace(_PROJECT, self.root, 1)

    def _failure_is_ignored(self, word: str, command: shell.Command) -> bool:
        """Whether the command ends in `|| true` or the like."""
        ending = r"\|\|\s*(?:true\b|:|exit 0)"
        if command.program in ("source", "."):
            ending += r"|[2&]>\s*/dev/null"
        rest_of_command = r"(?:>&|&>|[^;&|\n])*?"
        return bool(re.search(rf"{re.escape(os.path.basename(word))}{rest_of_command}(?:{ending})", self.line))

    def _is_tested(self, word: str) -> bool:
        """Whether the line tests for this path, or for a folder above it."""
        path = os.path.normpath(_in_project(word))
        tested = [os.path.normpath(_in_project(each)) for test in self.tests for each in test.argv[1:]]
        return any(system.is_inside(path, each) for each in tested if each != os.sep)


def _in_project(word: str) -> str:
    return word.replace(f"{_PROJECT}/", "")


def _is_started_by_the_line(command: shell.Command) -> bool:
    """False for a command inside a script, and for a module (`python -m`), which is not looked up on the PATH."""
    if not command.argv:
        return False
    return not any(isinstance(step, shell.Inside) or step[-1:] == ("-m",) for step in command.via)


def _script_of(command: shell.Command) -> str | None:
    """The script file that an interpreter is given."""
    program = re.sub(r"(?<=python)[\d.]+$", "", command.program)
    if program in _SHELLS:
        return _shell_script(list(command.argv[1:]))
    if program in _OTHER_INTERPRETERS:
        for word in command.argv[1:]:
            if word in _CODE_OPTIONS:
                break
            if word.endswith(_SCRIPT_EXTENSIONS):
                return word
    return None


def _shell_script(arguments: list[str]) -> str | None:
    """The code after `-c` counts as a script only if it is nothing but the path of one."""
    is_code = False
    for word in arguments:
        if is_code:
            return word if re.fullmatch(r"[^\s$;&|<>]+\.sh", word) else None
        if word.endswith(_SCRIPT_EXTENSIONS):
            return word
        is_code = bool(re.fullmatch(r"-[a-z]*c", word))
    return None
