"""Reading secret files, which would put them in front of the model and into its transcript."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from hookline import Event, Globs, Verdict, deny, hook
from hookline.shell import Arguments, Command, Unknown, arguments, files

SECRET = [
    *(".env", ".env.*", ".ssh/", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
    *("~/.aws/credentials", "~/.aws/sso/", "~/.azure/*[Tt]oken*", "~/.kube/config", "~/.docker/config.json"),
    *("~/.config/gcloud/*credentials*", "~/.config/gcloud/access_tokens.db", "~/.config/gh/hosts.yml"),
    *("~/.netrc", "~/.git-credentials", "~/.npmrc", "~/.pypirc", "~/.pgpass"),
    *(f"!.env*.{word}" for word in ("example", "sample", "template", "dist", "defaults", "schema", "md", "ts", "js")),
    *("!.env*.tpl", "!.env*.tmpl", "!.env.example.*", "!*.pub", "!known_hosts*", "!authorized_keys", "!**/.ssh/config"),
    "!.env/",  # a folder of this name is a virtualenv
]
# These use a file without showing what is in it.
DISCREET = ("source", ".", "wc", "cmp", "stat")
QUIET_FLAGS = ("-q", "-c", "-l", "-L", "--quiet", "--count", "--files-with-matches")
SUMMARY_FLAGS = ("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--quiet")
# The parts of `while read line; do export "$line"; done < .env`.
LOADING_LOOP = ("read", "export", "[", "[[", "test", "continue")
# What these read goes to their standard output and nowhere else.
FILTERS = ("cat", "grep", "egrep", "rg", "sed", "awk", "cut", "tr", "sort", "head", "tail", "xargs")


def declare() -> None:
    secret = Globs(SECRET)

    def shows(command: Command, event: Event, secret_paths: Sequence[str]) -> bool:
        reads, writes = files(command)
        if _is_discreet(command, reads) or _is_in_loading_loop(command, event):
            return False
        if command.program in FILTERS and not writes and (command.silenced or _is_kept_back(command, reads, event)):
            return False
        # A copy or an edit that ends in a file which is just as guarded.
        if writes and all(secret.match(path, event.work_dir) for path in writes) and command.program != "tee":
            return False
        return not set(reads).isdisjoint(secret_paths)

    @hook(
        "pre-tool",
        name="secrets",
        path=SECRET,
        matches=["cat .env", "grep KEY config/.env.production", "base64 < ~/.ssh/id_ed25519", "cat ~/.aws/credentials"],
        ignores=["cat .env.example", "cp .env.example .env", "cat ~/.ssh/id_rsa.pub", "source .env && make"],
        pure=True,
    )
    def guard(event: Event) -> Verdict | None:
        if event.command:
            shown = any(shows(command, event, event.matched_paths) for command in event.matched_commands)
        else:
            shown = event.tool_kind != "write" and event.tool_name not in ("Glob", "LS")
        return _refuse(event.matched_paths[0]) if shown else None

    def named_by(glob: str, event: Event) -> str | None:
        """The secret file that a glob on names spells out, as `.env*` does and `*` does not."""
        name = os.path.basename(glob).replace("*", "")
        path = os.path.join(event.cwd, name)
        return path if name and glob[0] != "!" and secret.match(path, event.work_dir) else None

    @hook("pre-tool", name="secrets", tool="Grep", pure=True)
    def search(event: Event) -> Verdict | None:
        glob = str(event.tool_input.get("glob") or "")
        return _refuse(glob) if any(named_by(each, event) for each in glob.replace(",", " ").split()) else None

    @hook(
        "pre-tool",
        name="secrets",
        command="find -exec|-execdir",
        matches=["find . -name .env -exec cat {} +"],
        ignores=["find . -name .env -exec ls -l {} +"],
        pure=True,
    )
    def found(event: Event) -> Verdict | None:
        for find in event.matched_commands:
            for name in () if "-prune" in find.argv else _names_sought(find):
                if not (path := named_by(name, event)):
                    continue
                for command in event.around(find)[1]:
                    if ("find", "-exec") not in command.via and ("find", "-execdir") not in command.via:
                        break
                    argv = tuple(path if word == "{}" else word for word in command.argv)
                    if shows(command._replace(argv=argv), event, [path]):
                        return _refuse(name)
        return None


def _refuse(name: str) -> Verdict:
    return deny(
        f"{name} holds secrets, which must not enter this conversation. Look at an example "
        "file, test for a key with `grep -q`, or ask the user."
    )


def _names_sought(find: Command) -> list[str]:
    return [
        name
        for (before, test), name in zip(pairwise(find.argv), find.argv[2:], strict=False)
        if test in ("-name", "-iname") and before not in ("!", "-not")
    ]


def _is_discreet(command: Command, reads: Sequence[str]) -> bool:
    """Whether it prints no value from these files."""
    given = arguments(command)
    if command.program in DISCREET or (command.program in ("grep", "rg") and given.has(*QUIET_FLAGS)):
        return True
    if command.program == "git":
        return given.operands[:1] == ("diff",) and given.has(*SUMMARY_FLAGS) and not given.has("-p", "-u", "--patch")
    return _lists_names(command.program, given) and all(os.path.basename(path).startswith(".env") for path in reads)


def _lists_names(program: str, given: Arguments) -> bool:
    """Whether it keeps only the left side of each `NAME=value`."""
    flags, script = set(given.flags), given.operands[0] if given.operands else ""
    if program == "cut":
        return flags - {("-s", None)} == {("-d", "="), ("-f", "1")}
    if program == "awk":
        return flags == {("-F", "=")} and bool(re.fullmatch(r"(!?/[^/]*/)?\s*\{\s*print \$1\s*}", script))
    if program == "sed":
        return flags <= {("-E", None), ("-r", None)} and bool(re.fullmatch(r"s/=\.[*+]\$?/[^/&\\]*/g?", script))
    names = r"\^(\[(\^=|[-\w]+)]|\\w|\w)+(\*|\\?\+)=?"
    return program in ("grep", "rg") and given.has("-o") and not given.has("-e") and bool(re.fullmatch(names, script))


def _is_in_loading_loop(command: Command, event: Event) -> bool:
    exports = (each for each in event.commands if each.program == "export")
    return command.program in LOADING_LOOP and any(each.redirects == command.redirects for each in exports)


def _is_kept_back(command: Command, reads: Sequence[str], event: Event) -> bool:
    """Whether its output ends in variables, as in `export $(cat .env | xargs)`, or in a discreet command."""
    following = event.around(command)[1]
    for stage, later in pairwise([command, *following]):
        if any(redirect.target in ("2", "/dev/stderr", "/dev/tty") for redirect in stage.redirects):
            return False
        if not _feeds(command, later):
            # A variable that was exported earlier is in `env` too, but it is not what this command fills.
            assigned = _substitutes(command, (value for _, value in set(later.env) - set(command.env)))
            if not assigned or later.program in ("env", "printenv"):
                return False
            rest = event.around(later)[1]
            return not any(each.program in ("echo", "printf", *FILTERS) and _feeds(command, each) for each in rest)
        if later.program in ("export", "env", "eval"):
            last = later.argv[-1]  # with no command to run, `env` prints them
            prints = last in ("env", "printenv") or "=" in last or (isinstance(last, Unknown) and last[-1] in ")`")
            return _substitutes(command, later.argv) and (later.program != "env" or not prints)
        if _is_discreet(later, reads):
            sharing = takewhile(lambda each: _feeds(command, each), event.around(later)[1])
            return all(_feeds(later, each) for each in sharing if later.program not in ("source", "."))
        if later.program not in FILTERS or files(later).writes:
            return False
    return False


def _feeds(command: Command, later: Command) -> bool:
    return any(feeder.argv == command.argv for feeder in later.fed_by)


def _substitutes(command: Command, words: Iterable[str]) -> bool:
    return any(isinstance(word, Unknown) and re.search(rf"\b{command.program}[\s<]", word) for word in words)
