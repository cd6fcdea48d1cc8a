"""`safety.secrets`: a search of a whole folder that would print lines from a secret file in it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile

from hookline import Event, Verdict, ask, deny, lazy
from hookline.packs.safety.secrets import (
    SECRETS,
    grepped_by_tool,
    holds_secrets,
    is_output_shown,
    may_be_secret,
    refuse,
    secret_picked_by,
    shows_secret,
    text_of,
    tool_prints_lines,
)
from hookline.packs.safety.shown import GREP_QUIET_FLAGS, GREPS, grepped, lines_left
from hookline.shell import Arguments, Command, Files, Unknown, arguments, files

MAX_ENTRIES = 500_000
TOO_MANY = ask(f"This searches more than {MAX_ENTRIES:,} files, which is too many to check for secrets.")
# What is in these belongs to tools and to other people's packages.
SKIPPED_FOLDERS = {".git", "node_modules", "site-packages", "__pycache__"}

LineFilter = Callable[[Sequence[str]], list[str]]

_run_git = lazy("hookline", "run_git")  # it imports subprocess, which is slow, and few searches need it


class TooManyFiles(Exception):
    """The folder has more than `MAX_ENTRIES` entries."""


class Search:
    def __init__(
        self, folders: Sequence[str], printed: LineFilter, globs: Sequence[str], obeys_gitignore: bool
    ) -> None:
        """`globs` choose the files. One that starts with `!` leaves out files and folders."""
        self.folders = folders
        self.printed = printed  # which of a file's lines it prints
        globs = [alternative for glob in globs for alternative in _without_braces(glob)]
        self.included = [glob for glob in globs if not glob.startswith("!")]
        self.excluded = [glob.removeprefix("!") for glob in globs if glob.startswith("!")]
        self.obeys_gitignore = obeys_gitignore and not self.included  # to ripgrep, a glob counts for more
        self.skips_hidden = False


def check_tool(event: Event) -> Verdict | None:
    """Check the agent's own Grep tool."""
    given = event.tool_input
    globs = re.findall(r"(?:\{[^}]*\}|[^\s,])+", str(given.get("glob") or ""))
    folders = event.reads if given.get("path") or given.get("paths") else [event.cwd]
    search = Search(folders, partial(grepped_by_tool, event=event), globs, obeys_gitignore=True)
    if not tool_prints_lines(event) or given.get("type"):
        search.folders = []
    return _judge(search, event)


def check_commands(event: Event) -> Verdict | None:
    """Check `grep -r` and `rg`."""
    for command in event.matched_commands:
        args = arguments(command)
        if args.has(*GREP_QUIET_FLAGS, "--files") or not is_output_shown(command, (".env",), event):
            continue
        verdict = _judge(_search_by(command, args, event), event)
        if verdict:
            return verdict
    return None


def check_found_files(event: Event) -> Verdict | None:
    """Check a line such as `find . -name .env -exec cat {} +` or `find . -type f | xargs grep KEY`."""
    for find in event.commands:
        if find.program != "find":
            continue
        example = os.path.join(event.cwd, ".env")
        if not any(shows_secret(command, event, example) for command in _run_on_found(find, example, event)):
            continue
        for glob in _name_globs(find):
            if secret_picked_by(glob, event):
                return refuse(glob)
        found = _found_by(find)
        for path in filter(SECRETS.match, found.writes):
            commands = _run_on_found(find, path, event)
            if holds_secrets(path) and any(_prints_from(command, path, event) for command in commands):
                return refuse(path)
        if found.is_partial:
            return TOO_MANY
    return None


def _name_globs(find: Command) -> Iterator[str]:
    """The file names that `find` looks for. With `-prune`, they may be the names that it skips."""
    if "-prune" in find.argv:
        return
    for previous, test, glob in zip(find.argv, find.argv[1:], find.argv[2:], strict=False):
        if test in ("-name", "-iname") and previous not in ("!", "-not"):
            yield glob


def _run_on_found(find: Command, path: str, event: Event) -> Iterator[Command]:
    """The commands that are run when `find` finds `path`."""
    _, after = event.around(find)
    for command in after:
        runners = {words[0] for words in command.via}
        is_fed_by_find = any(feeder.argv == find.argv for feeder in command.fed_by)
        if ("find" in runners and set(command.argv[:1]).issubset(find.argv)) or ("xargs" in runners and is_fed_by_find):
            yield command._replace(argv=tuple(path if word in ("{}", "…") else word for word in command.argv))


def _found_by(find: Command) -> Files:
    """The files that `find` picks out, as those that `touch` would change in the place of its own command."""
    tests = takewhile(lambda word: word not in ("-exec", "-execdir"), find.argv)
    touch = Command(("touch", Unknown("…")), find.cwd, fed_by=(find._replace(argv=tuple(tests)),))
    return files(touch)


def _prints_from(command: Command, path: str, event: Event) -> bool:
    if not shows_secret(command, event, path):
        return False
    return command.program not in GREPS or any(map(may_be_secret, grepped(text_of(path).splitlines(), command)))


def _search_by(command: Command, args: Arguments, event: Event) -> Search:
    named = args.operands
    if not args.has("-e", "--regexp", "-f", "--file"):
        named = named[1:]
    folders = files(command).reads
    if not named and command.cwd:
        folders = (command.cwd,)
    if command.elsewhere:
        folders = ()
    printed = partial(lines_left, reader=command, event=event)

    if command.program != "rg":
        excluded = [f"!{glob}" for glob in args.values("--exclude", "--exclude-dir")]
        return Search(folders, printed, [*args.values("--include"), *excluded], obeys_gitignore=False)
    unrestricted = args.flags.count(("-u", None))
    obeys_gitignore = not unrestricted and not args.has("--no-ignore", "--no-ignore-vcs")
    search = Search(folders, printed, args.values("-g", "--glob", "--iglob"), obeys_gitignore)
    search.skips_hidden = unrestricted < 2 and not args.has("--hidden") and not search.included
    if args.has("-t", "--type") and not search.included:
        search.folders = []
    return search


def _without_braces(glob: str) -> list[str]:
    found = re.search(r"\{([^{}]*)\}", glob)
    if not found or glob.count("{") > 4:
        return [glob]
    before, after = glob[: found.start()], glob[found.end() :]
    return [each for choice in found[1].split(",") for each in _without_braces(before + choice + after)]


def _judge(search: Search, event: Event) -> Verdict | None:
    for glob in search.included:
        if secret_picked_by(glob, event):
            return refuse(glob)
    try:
        for path in _secret_files(search):
            shows_one = any(map(may_be_secret, search.printed(text_of(path).splitlines())))
            if shows_one and not (search.obeys_gitignore and _is_ignored(path, event)):
                return deny(
                    f"This search would print lines of {path}, which contains secrets. Search a narrower folder, "
                    "leave that file out, or list only the names of the files that match."
                )
    except TooManyFiles:
        return TOO_MANY
    return None


def _secret_files(search: Search) -> Iterator[str]:
    """The secret files that the search would open."""
    if search.included and all(_fits_no_secret(glob) for glob in search.included):
        return
    clues = SECRETS.clues()
    count = 0
    for top in filter(os.path.isdir, search.folders):
        for folder, subfolders, names in os.walk(top):
            count += len(subfolders) + len(names)
            if count > MAX_ENTRIES:
                raise TooManyFiles
            subfolders[:] = [name for name in subfolders if name not in SKIPPED_FOLDERS and _enters(search, name)]
            text = "/".join([folder, *names]).lower()
            if not any(clue in text for clue in clues):
                continue
            for name in names:
                path = os.path.join(folder, name)
                if _opens(search, name) and SECRETS.match(path) and holds_secrets(path):
                    yield path


def _fits_no_secret(glob: str) -> bool:
    """Most searches name a kind of source file, and those need no look at the folder."""
    return glob.endswith((".py", ".js", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".rb", ".c", ".h", ".md"))


def _enters(search: Search, name: str) -> bool:
    if search.skips_hidden and name.startswith("."):
        return False
    return not any(_fits_name(glob.removesuffix("/**").rstrip("/"), name) for glob in search.excluded)


def _opens(search: Search, name: str) -> bool:
    if search.included and not any(_fits_name(glob, name) for glob in search.included):
        return False
    return _enters(search, name)


def _fits_name(glob: str, name: str) -> bool:
    return fnmatchcase(name, os.path.basename(glob))


def _is_ignored(path: str, event: Event) -> bool:
    question = ("check-ignore", "--no-index", "--quiet", "--", path)
    return bool(_run_git(os.path.dirname(path), *question, timeout=event.timeout).code == 0)
