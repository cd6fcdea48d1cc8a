"""`safety.secrets`: a search of a whole folder that would print lines from a secret file in it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from hookline import Event, Verdict, ask, deny, lazy
from hookline.packs.safety.secrets import (
    GREP_QUIET_FLAGS,
    SECRETS,
    holds_secrets,
    is_output_shown,
    refuse,
    secret_picked_by,
    shows_secret,
    text_of,
)
from hookline.shell import Arguments, Command, Unknown, arguments, files

MAX_ENTRIES = 500_000
# What is in these belongs to tools and to other people's packages.
SKIPPED_FOLDERS = {".git", "node_modules", "site-packages", "__pycache__"}
NAMES_ONLY_BY_DEFAULT = ("claude", "copilot", "cursor")  # their Grep tool prints lines only when it is asked to

_run = lazy("hookline", "run")  # it imports subprocess, which is slow, and few searches need it


class TooManyFiles(Exception):
    """The folder has more than `MAX_ENTRIES` entries."""


class Search:
    def __init__(self, folders: Sequence[str], regex: str, globs: Sequence[str], obeys_gitignore: bool) -> None:
        """`globs` choose the files. One that starts with `!` leaves out files and folders."""
        self.folders = folders
        self.regex = regex
        globs = [alternative for glob in globs for alternative in _without_braces(glob)]
        self.included = [glob for glob in globs if not glob.startswith("!")]
        self.excluded = [glob.removeprefix("!") for glob in globs if glob.startswith("!")]
        self.obeys_gitignore = obeys_gitignore and not self.included  # to ripgrep, a glob counts for more
        self.skips_hidden = False


def check_tool(event: Event) -> Verdict | None:
    """Check the agent's own Grep tool."""
    given = event.tool_input
    globs = re.findall(r"(?:\{[^}]*\}|[^\s,])+", str(given.get("glob") or ""))
    regex = str(given.get("pattern") or "")
    if given.get("-i"):
        regex = f"(?i){regex}"
    folders = event.reads if given.get("path") or given.get("paths") else [event.cwd]
    search = Search(folders, regex, globs, obeys_gitignore=True)
    default_mode = "files_with_matches" if event.host in NAMES_ONLY_BY_DEFAULT else "content"
    if given.get("output_mode", default_mode) != "content" or given.get("type"):
        search.folders = []
    return _judge(search, event)


def check_commands(event: Event) -> Verdict | None:
    """Check `grep -r` and `rg`."""
    for command in event.matched_commands:
        args = arguments(command)
        if args.has(*GREP_QUIET_FLAGS, "--files") or not is_output_shown(command, (".env",), event):
            continue
        verdict = _judge(_search_by(command, args), event)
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
        for path in _found_secrets(find):
            if any(_prints_from(command, path, event) for command in _run_on_found(find, path, event)):
                return refuse(path)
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


def _found_secrets(find: Command) -> list[str]:
    """The secret files that `find` picks out. They are among those that `touch` would change in its place."""
    tests = takewhile(lambda word: word not in ("-exec", "-execdir"), find.argv)
    touch = Command(("touch", Unknown("…")), find.cwd, fed_by=(find._replace(argv=tuple(tests)),))
    return [path for path in files(touch).writes if SECRETS.match(path) and holds_secrets(path)]


def _prints_from(command: Command, path: str, event: Event) -> bool:
    if not shows_secret(command, event, path):
        return False
    if command.program not in ("grep", "egrep", "fgrep", "rg"):
        return True
    return _has_matching_line(path, _search_by(command, arguments(command)).regex)


def _search_by(command: Command, args: Arguments) -> Search:
    patterns = args.values("-e", "--regexp")
    named = args.operands
    if not patterns and not args.has("-f", "--file"):
        patterns, named = list(named[:1]), named[1:]
    folders = files(command).reads
    if not named and command.cwd:
        folders = (command.cwd,)
    if command.elsewhere:
        folders = ()
    regex = "|".join(_as_regex(pattern, command.program, args) for pattern in patterns)
    if args.has("-v", "--invert-match"):
        regex = ""
    if args.has("-i", "--ignore-case"):
        regex = f"(?i){regex}"

    if command.program != "rg":
        excluded = [f"!{glob}" for glob in args.values("--exclude", "--exclude-dir")]
        return Search(folders, regex, [*args.values("--include"), *excluded], obeys_gitignore=False)
    unrestricted = args.flags.count(("-u", None))
    obeys_gitignore = not unrestricted and not args.has("--no-ignore", "--no-ignore-vcs")
    search = Search(folders, regex, args.values("-g", "--glob", "--iglob"), obeys_gitignore)
    search.skips_hidden = unrestricted < 2 and not args.has("--hidden") and not search.included
    if args.has("-t", "--type") and not search.included:
        search.folders = []
    return search


def _as_regex(pattern: str, program: str, args: Arguments) -> str:
    """The pattern in Python's syntax. One that is not known is taken to match every line."""
    if isinstance(pattern, Unknown) or "[:" in pattern:
        return ""
    if program == "fgrep" or args.has("-F", "--fixed-strings"):
        return re.escape(pattern)
    if program == "grep" and not args.has("-E", "-P", "--extended-regexp", "--perl-regexp"):
        pattern = re.sub(r"\\.|[|(){}+?]", _swap_escape, pattern)
    pattern = re.sub(r"\\[<>]", r"\\b", pattern)
    if args.has("-w", "--word-regexp"):
        return rf"\b(?:{pattern})\b"
    return pattern


def _swap_escape(found: re.Match[str]) -> str:
    """In grep's basic syntax, `|` and the like are operators with a backslash, and plain text without one."""
    text = found[0]
    if len(text) == 1:
        return "\\" + text
    if text[1] in "|(){}+?":
        return text[1]
    return text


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
            if _has_matching_line(path, search.regex) and not (search.obeys_gitignore and _is_ignored(path, event)):
                return deny(
                    f"This search would print lines of {path}, which contains secrets. Search a narrower folder, "
                    "leave that file out, or list only the names of the files that match."
                )
    except TooManyFiles:
        return ask(f"This searches more than {MAX_ENTRIES:,} files, which is too many to check for secrets.")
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


def _has_matching_line(path: str, regex: str) -> bool:
    lines = [line for line in text_of(path).splitlines() if line.strip() and not line.startswith("#")]
    try:
        return any(re.search(regex, line) for line in lines)
    except re.error:  # Python does not know this syntax, so any line may match
        return bool(lines)


def _is_ignored(path: str, event: Event) -> bool:
    argv = ["git", "-c", "core.fsmonitor=false", "check-ignore", "--no-index", "--quiet", "--", path]
    return bool(_run(argv, cwd=os.path.dirname(path), timeout=event.timeout).code == 0)
