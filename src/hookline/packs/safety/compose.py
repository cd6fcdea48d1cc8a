"""`docker compose config`, which prints the Compose files with their variables and `env_file`s filled in."""

from __future__ import annotations

import os
import re

from hookline import Event, find_secrets
from hookline.packs.safety import shown
from hookline.packs.safety.judges import any_command
from hookline.packs.safety.secrets import text_of
from hookline.shell import Command, arguments, join_path

USUAL_FILES = [
    f"{name}{override}.{ending}"
    for name in ("compose", "docker-compose")
    for override in ("", ".override")
    for ending in ("yaml", "yml")
]
# With one of these it prints no values.
QUIET_FLAGS = {"-q", "--quiet", "-o", "--output", "--hash", "--variables"}
QUIET_FLAGS |= {"--services", "--volumes", "--networks", "--images", "--profiles", "--models"}
ENV_FILE_NAME = r"[\w./-]*\.env\b[\w.-]*"


@any_command
def prints_secret(command: Command, event: Event) -> bool:
    if not QUIET_FLAGS.isdisjoint(word.partition("=")[0] for word in command.argv):
        return False
    if not shown.is_shown(command, event):
        return False
    if command.elsewhere or not command.cwd:
        return True
    lines = [line.replace("=", ": ", 1) for line in _filled_in(command, command.cwd) if _is_secret(line)]
    return bool(shown.lines_left(lines, command, event))


def _filled_in(command: Command, cwd: str) -> list[str]:
    """A `NAME=value` line for each value that comes from outside the Compose files."""
    args = arguments(command, ("-f", "--file", "--env-file"))
    paths = [join_path(cwd, name) for name in args.values("-f", "--file") or USUAL_FILES]
    folder = os.path.dirname(paths[0])
    text = "\n".join(map(text_of, paths))
    lines = []
    if "env_file" in text and not args.has("--no-env-resolution"):
        for name in set(re.findall(ENV_FILE_NAME, text)):
            lines += text_of(join_path(folder, name)).splitlines()
    if not args.has("--no-interpolate"):
        variables = [f"{name}={value}" for name, value in os.environ.items()]
        for name in args.values("--env-file") or [join_path(folder, ".env")]:
            variables += text_of(join_path(cwd, name)).splitlines()
        used = set(re.findall(r"\$\{?(\w+)", text))
        lines += [line for line in variables if line.partition("=")[0] in used or args.has("--environment")]
    return lines


def _is_secret(line: str) -> bool:
    return not line.startswith("#") and any(kind != "random text" for kind in find_secrets(line, guess=True).values())
