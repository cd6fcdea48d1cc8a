"""The files that a program reads or changes, for programs that have no row in `paths` because few lines run them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from hookline.base.globs import UNKNOWN_FOLDER, PossiblePath
from hookline.shell.git import applies_patch
from hookline.shell.model import Command, Glob, Unknown, absolute_path
from hookline.shell.options import Arguments, arguments, split_arguments, workdir

# These rewrite the files that they are given, unless they have one of `_ONLY_LOOKS`.
_REWRITERS = ("black", "isort", "rustfmt", "dos2unix", "unix2dos", "ruff format", "terraform fmt", "deno fmt")
_ONLY_LOOKS = ("--check", "--check-only", "--diff", "-check", "--info")
# With one of these, any program is taken to rewrite its files. The short ones mean that only to some programs.
_REWRITE_FLAGS = ("--write", "--fix", "--in-place", "--inplace")
_SHORT_REWRITE_FLAGS = {
    **dict.fromkeys(("gofmt", "goimports", "gofumpt", "shfmt", "prettier"), "-w"),
    **dict.fromkeys(("clang-format", "autopep8", "yapf", "ruby"), "-i"),
    "plutil": "-replace -insert -remove -convert",
}
_INPUT_OPTION_ENDS = ("-config", "-path", "-file", "-input", "-from", "-schema", "-template", "-rcfile")
_OUTPUT_OPTIONS = ("-o", "-out", "--out", "--output", "--outfile", "--out-file", "--output-file", "-keyout")
_COPIERS = ("aws s3", "gsutil", "gcloud storage", "docker", "docker compose", "podman", "kubectl", "oc", "rclone")
_COPYING_VERBS = ("cp", "mv", "sync", "rsync", "copy", "copyto")
_COMPRESSORS = ("gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz")
# These print, convert or copy the files that they are given.
_VIEWERS = {"iconv", "hd", "view", "most", "zmore", "zstdcat", "basenc", "uuencode", "xclip", "pygmentize"}
_VIEWERS |= {"highlight", "glow", "lolcat", "delta", "difft", "vimdiff", "json.tool", "gron", "dasel"}
# For each program, the subcommands that send files.
_UPLOADERS = {
    "gh": ("gist create", "release upload"),
    "glab": ("snippet create",),
    "aws": ("s3 cp",),
    "gsutil": ("cp",),
    "rclone": ("copy",),
}
_OPENSSL_PRINTERS = ("rsa", "ec", "dsa", "pkey", "pkcs8", "pkcs12", "asn1parse", "enc", "base64")
_PATCH_HEADER = r"(?m)^--- (?:a/)?([^\t\n]++).*\n\+\+\+ (?:b/)?([^\t\n]+)"


def read_by(command: Command) -> Sequence[str]:
    """The words that name files whose contents the command is known to print or to send."""
    program = command.program
    if program in _VIEWERS:
        return arguments(command).operands
    if program in _COMPRESSORS and arguments(command).has("-c", "--stdout"):
        return arguments(command).operands
    if program == "openssl" and command.argv[1] in _OPENSSL_PRINTERS:
        return arguments(command, ("-in",)).values("-in")
    if program in ("sqlite3", "split", "csplit"):
        return arguments(command, ("-cmd", "-init", "-separator", "-b", "-l", "-n")).operands[:1]
    if program in ("7z", "7za", "7zz") and command.argv[1] == "a":
        return arguments(command).operands[2:]
    if program == "ruby" and arguments(command).has("-n", "-p") and not arguments(command).has("-i"):
        return arguments(command, ("-e",)).operands
    if program in ("http", "https", "xh"):  # `@FILE` or `name@FILE`
        return [word.partition("@")[2] for word in command.argv if re.match(r"\w*[:=]*@", word)]
    for subcommands in map(str.split, _UPLOADERS.get(program, ())):
        if list(arguments(command).operands[: len(subcommands)]) == subcommands:
            return _sent(command, len(subcommands))
    return ()


def _sent(command: Command, subcommand_count: int) -> Sequence[str]:
    operands = arguments(command).operands[subcommand_count:]
    if command.program in ("gh", "glab"):
        return operands
    return [word for word in operands[:1] if ":" not in word]


def changed_by(command: Command) -> list[str]:
    """The words that name files which the command is known to change."""
    program, given = command.program, arguments(command)
    if program in _COMPRESSORS and not given.has("-c", "-k", "-l", "-t", "--stdout", "--keep", "--list", "--test"):
        return list(given.operands)
    if program == "sd" and not given.has("-p", "--preview"):
        return list(given.operands[2:])
    if program in ("robocopy", "xcopy"):
        return [word for word in given.operands if not re.fullmatch(r"/\w+(:.*)?", word)][1:2]
    if applies_patch(program, command.argv):
        return _patched(command)
    if _rewrites(command, given):
        return [path for word in given.operands for path in _rewritten(word, command)]
    return _copy_target(program, given)


def possible_outputs(command: Command) -> list[str]:
    """The values of options such as `-o`, if they have the look of a path."""
    values = split_arguments(command.program, command.argv, _OUTPUT_OPTIONS).values(*_OUTPUT_OPTIONS)
    return [value for value in values if re.fullmatch(r"[-\w./@+]*[./][-\w./@+]*", value) and value.strip("./")]


def _rewrites(command: Command, given: Arguments) -> bool:
    program, words = command.program, set(command.argv)
    if not words.isdisjoint(_ONLY_LOOKS):
        return False
    if program in _REWRITERS or " ".join((program, *given.operands[:1])) in _REWRITERS:
        return True
    return not words.isdisjoint((*_REWRITE_FLAGS, *_SHORT_REWRITE_FLAGS.get(program, "").split()))


def _rewritten(word: str, command: Command) -> list[str]:
    """What an operand stands for. The first file of an interpreter is its script, and a config is only read."""
    before = command.argv[command.argv.index(word) - 1]
    if before in ("-c", "run") or before.endswith(_INPUT_OPTION_ENDS) or word == command.script:
        return []
    if before == command.argv[0] and command.program in ("sh", "bash", "zsh", "bun", "npx"):
        return []
    if isinstance(word, Unknown) or word.startswith(UNKNOWN_FOLDER):
        return [word]
    if "*" in word:  # Such programs expand wildcards themselves.
        return [Glob(word)]
    path = absolute_path(word, command.cwd) or ""
    if os.path.isfile(path):
        return [word]
    if os.path.isdir(path) and path != command.cwd:
        return [PossiblePath(path)]
    return []


def _copy_target(program: str, given: Arguments) -> list[str]:
    """The local target of `aws s3 cp`, `docker cp` or the like. A remote one has a colon."""
    for count, word in enumerate(given.operands[:2]):
        if word in _COPYING_VERBS and " ".join((program, *given.operands[:count])) in _COPIERS:
            if given.has("--dryrun", "--dry-run"):
                return []
            return [target for target in given.operands[count + 2 : count + 3] if ":" not in target]
    return []


def _patched(command: Command) -> list[str]:
    """The file that `patch` is given, or else the files that its patches name."""
    given = arguments(command, ("-i", "-p", "-d", "-o"))
    if given.has("--dry-run", "--check", "--stat", "--numstat", "--cached"):
        return []
    patches = [redirect.target for redirect in command.redirects if redirect.op == "<"] + given.values("-i")
    if command.program == "git":
        patches += given.operands[1:]
    elif given.operands:
        return [given.operands[0]]
    texts = [command.source, *(_text_of(absolute_path(word, workdir(command)) or "") for word in patches)]
    return [name for text in texts for header in re.findall(_PATCH_HEADER, text) for name in header]


def _text_of(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()
