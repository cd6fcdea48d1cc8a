"""Reading secret files, which would put them in front of the model and into its transcript."""

from __future__ import annotations

import os
from itertools import dropwhile, pairwise

from hookline import Event, Globs, Verdict, deny, hook
from hookline.shell import Command, Unknown, arguments, files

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
# What these read goes to their standard output and nowhere else.
FILTERS = ("cat", "grep", "egrep", "rg", "sed", "awk", "cut", "tr", "sort", "head", "tail", "xargs")


def declare() -> None:
    secret = Globs(SECRET)

    def shows(command: Command, event: Event) -> bool:
        reads, writes = files(command)
        if command.program in DISCREET or (command.program in ("grep", "rg") and arguments(command).has(*QUIET_FLAGS)):
            return False
        if command.program in FILTERS and not writes and (command.silenced or _is_loaded(command, event)):
            return False
        if _lists_names(command) and all(os.path.basename(path).startswith(".env") for path in reads):
            return False
        # A copy or an edit that ends in a file which is just as guarded.
        if writes and all(secret.match(path, event.work_dir) for path in writes) and command.program != "tee":
            return False
        return not set(reads).isdisjoint(event.matched_paths)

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
            shown = any(shows(command, event) for command in event.matched_commands)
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
                for command in _after(find, event):
                    if ("find", "-exec") not in command.via and ("find", "-execdir") not in command.via:
                        break
                    argv = tuple(path if word == "{}" else word for word in command.argv)
                    if shows(command._replace(argv=argv), event.view(matched_paths=(path,))):
                        return _refuse(name)
        return None


def _refuse(name: str) -> Verdict:
    return deny(
        f"{name} holds secrets, which must not enter this conversation. Look at an example "
        "file, test for a key with `grep -q`, or ask the user."
    )


def _after(command: Command, event: Event) -> list[Command]:
    return list(dropwhile(lambda each: each is not command, event.commands))[1:]


def _names_sought(find: Command) -> list[str]:
    return [
        name
        for (before, test), name in zip(pairwise(find.argv), find.argv[2:], strict=False)
        if test in ("-name", "-iname") and before not in ("!", "-not")
    ]


def _lists_names(command: Command) -> bool:
    return command.program == "cut" and set(arguments(command).flags) - {("-s", None)} == {("-d", "="), ("-f", "1")}


def _is_loaded(command: Command, event: Event) -> bool:
    """Whether its output ends in the environment, as in `export $(cat .env | xargs)`."""
    for later in _after(command, event):
        if all(feeder.argv != command.argv for feeder in later.fed_by):
            return False
        if later.program in ("export", "env"):
            substituted = any(isinstance(word, Unknown) and command.program in word for word in later.argv)
            last = later.argv[-1]  # with no command to run, `env` prints them
            prints = last in ("env", "printenv") or "=" in last or (isinstance(last, Unknown) and last[-1] in ")`")
            return substituted and (later.program == "export" or not prints)
        if later.program not in FILTERS or files(later).writes:
            return False
    return False
