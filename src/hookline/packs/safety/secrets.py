"""Reading secret files, which would put them in front of the model and into its transcript."""

from __future__ import annotations

from hookline import Event, Globs, Verdict, deny, hook
from hookline.shell import Command, arguments, files

SECRET = [
    *(".env", ".env.*", ".ssh/", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
    *("~/.aws/credentials", "~/.aws/sso/", "~/.azure/*[Tt]oken*", "~/.kube/config", "~/.docker/config.json"),
    *("~/.config/gcloud/*credentials*", "~/.config/gcloud/access_tokens.db", "~/.config/gh/hosts.yml"),
    *("~/.netrc", "~/.git-credentials", "~/.npmrc", "~/.pypirc", "~/.pgpass"),
    *(f"!.env*.{word}" for word in ("example", "sample", "template", "dist", "defaults", "schema", "md", "ts", "js")),
    *("!.env.example.*", "!*.pub", "!known_hosts*", "!authorized_keys", "!**/.ssh/config"),
    "!.env/",  # a folder of this name is a virtualenv
]
# These use a file without showing what is in it.
DISCREET = ("source", ".", "wc", "cmp", "stat")
QUIET_FLAGS = ("-q", "-c", "-l", "-L", "--quiet", "--count", "--files-with-matches")


def declare() -> None:
    secret = Globs(SECRET)

    def shows(command: Command, event: Event) -> bool:
        reads, writes = files(command)
        if command.program in DISCREET or (command.program in ("grep", "rg") and arguments(command).has(*QUIET_FLAGS)):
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
        reason = (
            f"{event.matched_paths[0]} holds secrets, which must not enter this conversation. Look at an example "
            "file, test for a key with `grep -q`, or ask the user."
        )
        return deny(reason) if shown else None
