"""Start programs on Windows, also those that a project names as POSIX does: `#!/usr/bin/env python3`, `sh`, `npm`."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import _thread
import errno
import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from hookline.base.errors import HooklineError
from hookline.base.quick_typing import Any
from hookline.base.system import windows_api

_EXTENSIONS = (".exe", ".com", ".cmd", ".bat")
_POWERSHELL_OPTIONS = ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File")
_MERGE_OUTPUTS = "exec 2>&1; "  # how the line of a rule's `run` starts
_INSTALL_GIT_BASH = "Install Git for Windows, which includes Git Bash"
# One word of a line that needs no shell: plain, or in quotes. "${1}" stands for an argument.
_PLAIN_WORD = r"""(?:[\w./:@%+=,-]|'[^']*'|"[^"$`\\]*"|"\$\{\d+\}")+"""


def start(argv: Sequence[str], cwd: str, env: Mapping[str, str] | None, stdin: bytes) -> subprocess.Popen[bytes]:
    variables = {name.upper(): value for name, value in (os.environ if env is None else env).items()}
    argv, stderr = list(argv), subprocess.PIPE
    if argv[:2] == ["sh", "-c"] and argv[2].startswith(_MERGE_OUTPUTS):  # this much needs no shell either
        argv[2], stderr = argv[2].removeprefix(_MERGE_OUTPUTS), subprocess.STDOUT
    command = _command_line(_resolve(argv, cwd, variables.get("PATH", "")), cwd, variables)
    reader, writer = os.pipe()
    try:
        # A console of its own, which is hidden, so that it can neither write to the agent's nor change its code page.
        program = _start_group(
            command,
            subprocess.CREATE_NO_WINDOW,
            bufsize=0,
            stdin=reader,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=cwd,
            env=variables,
        )
    except BaseException:
        os.close(writer)
        raise
    finally:
        os.close(reader)
    _thread.start_new_thread(_feed, (writer, stdin))
    return program


def _feed(fd: int, data: bytes) -> None:
    with suppress(OSError), open(fd, "wb") as pipe:  # a script need not read its input
        pipe.write(data)


def _start_group(command: str | Sequence[str], flags: int = 0, **options: Any) -> subprocess.Popen[bytes]:
    """Start a program so that `kill_group` can end it, and all that it starts."""
    program = subprocess.Popen(command, creationflags=flags | windows_api.CREATE_SUSPENDED, **options)
    windows_api.resume_in_own_group(program.pid)
    return program


def start_child(argv: Sequence[str]) -> subprocess.Popen[bytes]:
    env = None
    if argv[0] == sys.executable and sys.prefix != sys.base_prefix:
        # A virtualenv's python.exe only starts the real one like this, and so would cost one more process.
        env = {**os.environ, "__PYVENV_LAUNCHER__": sys.executable}
        argv = [sys._base_executable, *argv[1:]]  # type: ignore[attr-defined]
    return _start_group(argv, stdin=subprocess.DEVNULL, stdout=1, stderr=2, env=env)


def start_detached(argv: Sequence[str]) -> subprocess.Popen[bytes]:
    null = subprocess.DEVNULL
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with suppress(PermissionError):
        breaking_away = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
        return subprocess.Popen(argv, stdin=null, stdout=null, stderr=null, creationflags=breaking_away)
    return subprocess.Popen(argv, stdin=null, stdout=null, stderr=null, creationflags=flags)


def _plain_words(line: str, arguments: Sequence[str]) -> list[str]:
    """Without Git Bash, a line that is only a program and its arguments still runs."""
    words = re.findall(_PLAIN_WORD, line)
    if not words or "=" in words[0] or re.sub(_PLAIN_WORD, "", line.strip()).strip(" \t"):
        message = f"its command needs a POSIX shell. {_INSTALL_GIT_BASH}, or use one program with plain arguments"
        raise HooklineError(message, code="program-missing")

    def unquote(quoted: re.Match[str]) -> str:
        if quoted["number"]:
            return arguments[int(quoted["number"])]
        return quoted[0][1:-1]

    return [re.sub(r'''"\$\{(?P<number>\d+)\}"|'[^']*'|"[^"]*"''', unquote, word) for word in words]


def quote_program(path: str, shell: str) -> str:
    if shell == "cmd":
        return path if re.fullmatch(r"[\w.:\\-]+", path) else f'"{path}"'
    with_slashes = path.replace("\\", "/")
    if re.fullmatch(r"[\w.:/-]+", with_slashes):  # PowerShell and bash both read this
        return with_slashes
    if shell == "bash" and git_bash(os.environ.get("PATH", "")):
        return shlex.quote(with_slashes)
    # To PowerShell, a path in quotes is only a string. It takes curly quotes for straight ones.
    return "& '" + re.sub("['\u2018\u2019]", r"\g<0>\g<0>", path) + "'"


@cache
def git_bash(search_path: str) -> str | None:
    """The `bash` on the PATH is not used, because it is usually WSL's, which has other files and programs."""
    candidates = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")]
    git = find_program("git", search_path)
    if git:  # it is in Git\cmd, Git\bin or Git\mingw64\bin
        candidates += [os.path.join(os.path.dirname(git), up, "bin", "bash.exe") for up in ("..", r"..\..")]
    for variable, below in ("PROGRAMFILES", "Git"), ("LOCALAPPDATA", r"Programs\Git"):
        candidates.append(os.path.join(os.environ.get(variable, ""), below, "bin", "bash.exe"))
    return next((os.path.normpath(path) for path in candidates if os.path.isabs(path) and os.path.isfile(path)), None)


def find_program(name: str, search_path: str) -> str | None:
    """Windows itself would add only .exe to the name, and would not use the PATH that the program is to get."""
    for folder in filter(os.path.isabs, (entry.strip('"') for entry in search_path.split(os.pathsep))):
        found = _with_extension(os.path.join(folder, name))
        if found:
            return found
    return None


def _with_extension(path: str) -> str | None:
    candidates = [path + extension for extension in _EXTENSIONS]
    if path.lower().endswith(_EXTENSIONS):
        candidates = [path]
    return next(filter(os.path.isfile, candidates), None)


def _resolve(argv: list[str], cwd: str, search_path: str) -> list[str]:
    """The argv with the full path of a Windows program as its first word."""
    name, *arguments = argv
    if name.startswith(("/bin/", "/usr/", "/opt/")):  # from a #! line
        name = os.path.basename(name)
    if name == "env" and arguments:
        return _resolve(arguments[1:] if arguments[0] == "-S" else arguments, cwd, search_path)
    if name in ("sh", "bash", "dash"):
        bash = git_bash(search_path)
        if not bash and arguments[:1] == ["-c"] and "\n" not in arguments[1].strip():
            return _resolve(_plain_words(arguments[1], arguments[2:]), cwd, search_path)
        if not bash:
            message = f"it needs a POSIX shell. {_INSTALL_GIT_BASH}, or write the hook in Python"
            raise HooklineError(message, code="program-missing")
        return [bash, *arguments]

    if os.path.dirname(name):
        program = _with_extension(os.path.normpath(os.path.join(cwd, name)))
    else:
        program = find_program(name, search_path)
    if name in ("python", "python3") and (not program or "WindowsApps" in program):  # that one opens the Store
        program = sys.executable
    if name == "pwsh":
        program = program or find_program("powershell", search_path)
        if len(arguments) == 1 and arguments[0].lower().endswith(".ps1"):
            arguments = [*_POWERSHELL_OPTIONS, *arguments]
    if not program:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), argv[0])
    return [program, *arguments]


def _command_line(argv: list[str], cwd: str, variables: dict[str, str]) -> str:
    """Adds to `variables` what the command line refers to."""
    is_batch_file = argv[0].lower().endswith((".cmd", ".bat"))
    # Such scripts read and write in the console's code page, which only cmd can set. It cannot start in a UNC folder.
    if is_batch_file or (argv[-1].lower().endswith(".ps1") and "-File" in argv and not cwd.startswith("\\\\")):
        return _through_cmd(argv, variables)
    if os.path.basename(argv[0]).lower() == "bash.exe":  # it expands wildcards and quotes in a word that is not quoted
        return " ".join(map(_quoted, argv))
    return subprocess.list2cmdline(argv)


def _through_cmd(argv: list[str], variables: dict[str, str]) -> str:
    """The words go in variables, because cmd would expand a %NAME% in a file's name, even between quotes."""
    references = []
    for number, word in enumerate(argv):
        if '"' in word or "\n" in word:
            raise HooklineError(f"{argv[0]} cannot be given {word!r}, since cmd would read a part of it as a command")
        variables[f"HOOKLINE_WORD_{number}"] = word if re.fullmatch(r"[\w.:\\/-]+", word) else _quoted(word)
        references.append(f"%HOOKLINE_WORD_{number}%")
    folder = os.path.join(os.environ["SYSTEMROOT"], "System32")
    return rf'"{folder}\cmd.exe" /d /v:off /s /c "{folder}\chcp.com 65001 <nul >nul & {" ".join(references)}"'


def _quoted(word: str) -> str:
    """Backslashes are doubled only before a quote."""
    escaped = re.sub(r'(\\*)("|\Z)', r"\1\1\2", word).replace('"', r"\"")
    return f'"{escaped}"'
