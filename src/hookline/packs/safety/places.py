"""Where a command runs, and whether what is at a path is meant to be thrown away."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from hookline import Event, is_inside, lazy, with_slashes, work_dir
from hookline.packs.safety import variables
from hookline.shell import Command, Unknown, absolute_path, arguments, join_path, workdir

TEMP_FOLDERS = {"/tmp", "/var/tmp", "/var/folders", "/dev/shm"}
TEMP_FOLDERS |= {"/private/tmp", "/private/var/tmp", "/private/var/folders", "/Windows/Temp"}
TEMP_VARIABLES = ("TMPDIR", "TEMP", "TMP", "RUNNER_TEMP")
# A tool makes these again, or downloads them again, wherever they are. The names are in lower case.
DISPOSABLE_NAMES = {"tmp", ".tmp", "temp", "cache", ".cache", "caches", "_cacache", "_npx", "deriveddata", ".ds_store"}
DISPOSABLE_NAMES |= {"node_modules", ".next", ".nuxt", ".turbo", ".parcel-cache", ".pnpm-store", ".svelte-kit"}
DISPOSABLE_NAMES |= {"__pycache__", ".venv", "venv", ".tox", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
DISPOSABLE_NAMES |= {"site-packages", "dist-packages", "venvs", ".venvs", "virtualenvs", ".virtualenvs"}
DISPOSABLE_NAMES |= {".vite", ".dart_tool", ".terraform", ".node-gyp", ".electron-gyp", "playwright-report"}
BUILD_OUTPUTS = r"(^|/)(build|coverage|target|test-results)$|(^|/)(dist|target/debug|target/release)(/|$)|\.egg-info$"
HIDDEN_CACHE = r"(^|/)\.([^/]+/)?[\w-]*cache(/|$)"  # such as ~/.pub-cache and ~/.kube/http-cache
DISPOSABLE_FOLDERS = {"~/.npm", "~/.m2/repository", "~/.cargo/registry", "~/.cargo/git", "~/go/pkg"}
DISPOSABLE_FOLDERS |= {
    "~/.nuget/packages",
    "~/.local/share/pnpm/store",
    "~/Library/pnpm/store",
    "~/.gradle/daemon",
    "~/.gradle/wrapper",
    "~/.cocoapods/repos",
    "/var/lib/apt/lists",
}
# Each folder in these is one version of a tool, or one environment, which a command installs again.
INSTALLED_VERSIONS = (
    r"/(\.(nvm|pyenv|rbenv)/versions|\.rustup/toolchains|(\.asdf|mise)/installs|\.sdkman/candidates|uv/(python|tools)|"
    r"(\.conda|(ana|mini)conda3|miniforge3|micromamba)/(envs|pkgs)|\.vscode(-server)?/extensions)/."
)
# Agents keep their records of a folder under its path, with dashes for slashes: ~/.claude/projects/-tmp-trial.
AGENT_RECORDS = r"/\.\w+/(?:projects|agent/sessions)/-*((?:private-)?(?:tmp|var-tmp|var-folders)-[^/]+)"

_windows_temp_folders = lazy("hookline.packs.safety.windows_folders", "temp_folders")
_is_in_windows_cache = lazy("hookline.packs.safety.windows_folders", "is_in_cache")


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def resolved(path: str) -> str:
    with suppress(OSError, ValueError):  # a link that cannot be read, or a name that the system refuses
        real = os.path.realpath(path)
        if drive_of(real) and not drive_of(path):  # Git Bash's /usr is not C:\usr
            return absolute_path(path, None) or real
        return real
    return os.path.normpath(path)


def drive_of(path: str) -> str:
    """Such as `C:`, or a network share. It is empty for a path of a POSIX system, such as Git Bash's /usr."""
    return os.path.splitdrive(path)[0]


def is_root(path: str) -> bool:
    """Whether it is `/`, or the top of a drive."""
    return os.path.dirname(path) == path


def is_in_project(path: str, event: Event) -> bool:
    """In any of its worktrees. A project that is the home folder, or holds it, does not own all that is there."""
    for project in event.project_dir, event.work_dir, work_dir(event.project_dir, path):
        if is_inside(path, project) and not is_inside(home(), project):
            return True
    return False


def is_temporary(path: str, event: Event) -> bool:
    """Whether the path is in a temp folder. The project and the home folder never count, even if they are there."""
    kept = [home(), event.project_dir, work_dir(event.project_dir, path)]
    named = [resolved(os.environ[name]) for name in TEMP_VARIABLES if absolute_path(os.environ.get(name, ""), None)]
    if drive_of(path):
        named += _windows_temp_folders(path, home())
    for folder in *TEMP_FOLDERS, *named:
        if not is_inside(path, folder) or is_root(folder) or folder == home():
            continue
        if not any(is_inside(each, folder) and is_inside(path, each) for each in kept):
            return True
    return False


def is_disposable(path: str, event: Event) -> bool:
    """Whether the path is in a temp folder or a cache, or is the output of a build."""
    if is_temporary(path, event) or (drive_of(path) and _is_in_windows_cache(path, home())):
        return True
    if any(is_inside(path, folder.replace("~", home())) for folder in DISPOSABLE_FOLDERS):
        return True
    # The folders that lead to the project or the home folder say nothing: both may be under /tmp.
    kept, shared = (home(), event.project_dir), path
    while not is_root(shared) and not any(is_inside(each, shared) for each in kept):
        shared = os.path.dirname(shared)
    rest = with_slashes(path.removeprefix(shared)).lower()
    if re.search(f"{BUILD_OUTPUTS}|{HIDDEN_CACHE}", rest) or not DISPOSABLE_NAMES.isdisjoint(rest.split("/")):
        return True
    return shared == home() and bool(re.search(INSTALLED_VERSIONS, rest) or _is_record_of_temp_folder(rest, event))


def _is_record_of_temp_folder(path_in_home: str, event: Event) -> bool:
    """The records of this project are kept, even if it is in a temp folder."""
    found = re.match(AGENT_RECORDS, path_in_home)
    project = re.sub("[^a-z0-9]", "-", event.project_dir.lower()).strip("-")
    return found is not None and not fnmatchcase(project, found[1].strip("-"))


def is_made_by_line(path: str, command: Command, event: Event) -> bool:
    """Whether the path is in a folder that is not there yet, and that an earlier command of the line makes."""
    earlier, _ = event.around(command)
    for each in earlier:
        for word in _made_by(each):
            made = resolved(join_path(workdir(each) or "/", word))
            if not os.path.lexists(made) and is_inside(path, made):
                return True
    return False


def _made_by(command: Command) -> Sequence[str]:
    operands = arguments(command).operands
    if command.program == "mkdir":
        return operands
    if command.program == "cp":
        return operands[-1:]
    if command.program != "git" or len(operands) < 2:
        return ()
    if operands[0] == "clone" and len(operands) == 2:
        return [os.path.basename(operands[1].rstrip("/")).removesuffix(".git")]
    if operands[0] in ("init", "clone"):
        return operands[-1:]
    return ()


def is_in_new_temp_folder(command: Command, event: Event) -> bool:
    """For a command whose folder is not known, as after `cd "$(mktemp -d)"` or `cd "$TMPDIR/trial"`."""
    earlier, _ = event.around(command)
    for cd in reversed(earlier):
        if cd.program not in ("cd", "pushd", "popd"):
            continue
        word = next(iter(arguments(cd).operands), "-")
        if isinstance(word, Unknown):
            return names_temp_folder(word, cd, event)
        if absolute_path(word, None) or word.startswith("-") or ".." in word:
            return False
    return False


def names_temp_folder(word: str, command: Command, event: Event) -> bool:
    """Whether a word that is not fully known, such as `$dir/repo` or `/tmp/trial-$$`, is a path in a temp folder."""
    if ".." in word:
        return False
    expanded = variables.expand(word, command, event)
    if expanded:
        is_absolute = absolute_path(expanded.text, None) is not None
        return not expanded.unset and is_absolute and is_temporary(resolved(expanded.text), event)
    if absolute_path(word, None):
        return is_temporary(resolved(word), event)
    return word.startswith(("$", "`")) and [source.program for source in command.fed_by] == ["mktemp"]


def real_cwd(command: Command, event: Event) -> str | None:
    """Where the command runs. In `cd missing; rm -rf *` the `cd` fails, so `rm` runs where the shell was before."""
    if not command.cwd or os.path.isdir(command.cwd):
        return command.cwd
    missing_name = os.path.basename(command.cwd)
    earlier, _ = event.around(command)
    cd_commands = [each for each in earlier if each.program == "cd"]
    if not cd_commands or _prevents_failed_cd(earlier, missing_name):
        return command.cwd
    if _continues_after_failed_cd(variables.all_text(event), missing_name):
        return cd_commands[-1].cwd
    return command.cwd


def _prevents_failed_cd(earlier: Sequence[Command], folder_name: str) -> bool:
    """Whether an earlier command may create the folder, or is a `set -e`, which stops the shell when `cd` fails."""
    for command in earlier:
        if command.program == "cd":
            continue
        if folder_name in " ".join(command.argv):
            return True
        if command.program == "set" and arguments(command).has("-e"):
            return True
    return False


def _continues_after_failed_cd(line: str, folder_name: str) -> bool:
    """Whether the `cd` to this folder is followed by `;` or a line end, and not by `&&` or `||`."""
    for destination, separator in re.findall(r"\bcd\s([^;&|\n]*+)([;&|\n]?)", line):
        if folder_name in destination and separator in (";", "\n", ""):
            return True
    return False
