"""Divides a command's words into operands and flags."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from hookline.base.pattern_syntax import is_option as is_option
from hookline.shell.model import Command, Unknown, absolute_path, same_kind

# The options that take a value. A subcommand's row adds to its program's.
VALUE_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "git commit": "-m -F -t --message --file --author --date --fixup --squash --trailer --template",
    "git tag": "-m -F -u --message --file",
    "git merge": "-m -F -s -X --message --strategy",
    "git push": "-o --push-option --repo --receive-pack",
    "git stash": "-m --message",
    "git clean": "-e --exclude",
    "git checkout": "-b -B --orphan",
    "git switch": "--create --force-create --orphan",
    "git restore": "-s --source",
    "git rebase": "-x -s -X --exec --onto --strategy",
    "git log": "-n -S -G --grep --author --since --until",
    "git grep": "-e -f -A -B",
    "gh": "-R -t -b -F -f -H -X -B -l -q --repo --title --body --body-file --method --base --head --search --jq",
    "cxas": "--oauth-token --app-dir --to --app-name --display-name --project-id --location --env-file --target-dir",
    "docker": "-H -c -l --host --context --config --log-level",
    "docker compose": "-f -p --file --project-name --profile --env-file --project-directory",
    "kubectl": "-n -s -f -l -o -c --namespace --context --kubeconfig --cluster --user --server --filename --selector",
    "helm": "-n -f --namespace --kube-context --kubeconfig --values --set",
    "aws": "--profile --region --output --endpoint-url --query",
    "gcloud": "--project --account --configuration --format --region --zone --verbosity",
    "terraform": "-var -var-file -target",
    "npm": "-w -C --prefix --workspace --registry --tag --loglevel",
    "pnpm": "-C -F --dir --filter",
    "yarn": "--cwd",
    "bun": "--cwd --filter",
    "cargo": "-C -Z -p --config --color --manifest-path --package",
    "make": "-C -f -I -o -W --directory --file --makefile",
    "pip": "-r -c -i --python --proxy --index-url",
    "uv": "--directory --project --python -p --cache-dir --config-file --color",
    "systemctl": "-H -M -t --host --type",
    "rm": "",
    "head": "-n -c --lines --bytes",
    "tail": "-n -c -s --lines --bytes --pid",
    "grep": "-e -f -m -A -B -C -d --regexp --file --max-count --include --exclude --exclude-dir --context",
    "rg": "-e -f -g -t -T -m -A -B -C -j -r -M -d --regexp --file --glob --iglob --type --replace --max-count",
    "sed": "-e -f -l --expression --file",
    "perl": "-e -E -I -M",
    "awk": "-F -v -f -i",
    "jq": "-f --from-file --indent",
    "cut": "-d -f -c -b",
    "sort": "-k -t -o -S -T --key --output",
    "diff": "-U -x -I --exclude",
    "cp": "-t -S --target-directory",
    "mv": "-t -S --target-directory",
    "ln": "-t -S --target-directory",
    "install": "-t -m -o -g --target-directory --mode",
    "mkdir": "-m --mode",
    "touch": "-d -t -r --date --reference",
    "truncate": "-s -r --size --reference",
    "shred": "-n -s",
    "base64": "-w -o --wrap",
    "scp": "-i -P -o -F -J -l",
    "rsync": "-e -f --exclude --include --filter --rsh",
    "tar": "-f -C -T -X --file --directory --exclude",
    "unzip": "-d -x",
    "wget": "-O -o -P -i -T -t -U --output-document --directory-prefix --post-file --post-data --header",
    "curl": "-o -T -d -F -H -X -u -A -e -b -c -K -m -w -x --output --upload-file --data --data-binary --data-raw "
    "--data-urlencode --json --form --header --request --user --config --max-time --retry --output-dir",
}
# Programs that take the same arguments as another.
ALIASES = {"egrep": "grep", "fgrep": "grep", "gawk": "awk", "gsed": "sed", "gmake": "make", "pip3": "pip"}
# Programs whose long options have one dash, so that `-name` is one flag and not four.
_NO_CLUSTERS = ("find", "terraform", "tofu", "go", "java", "openssl", "ffmpeg")
# The options that make a program work in another folder.
_FOLDER_OPTIONS = {
    "git": ("-C",),
    "make": ("-C", "--directory"),
    "npm": ("-C", "--prefix"),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
    "bun": ("--cwd",),
    "uv": ("--directory",),
    "terraform": ("-chdir",),
}


Flag: TypeAlias = tuple[str, str | None]
"""A flag's name, and its value if it has one."""


class Arguments(NamedTuple):
    operands: tuple[str, ...]
    """Subcommands included."""
    flags: tuple[Flag, ...]
    """Each flag and its value, in order. A cluster such as `-uf` gives a flag for each letter."""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.flags)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.flags if name in names and value is not None]


def arguments(command: Command, values: Collection[str] = ()) -> Arguments:
    """Split a command's words. `values` names options that take a value, besides those known for the program."""
    return split_arguments(command.program, command.argv, values)


def split_arguments(program: str, argv: Sequence[str], values: Collection[str] = ()) -> Arguments:
    """Split `argv` by the options of `program`. `argv[0]` is ignored."""
    program = ALIASES.get(program, program)
    value_options = [*VALUE_OPTIONS.get(program, "").split(), *values]
    operands: list[str] = []
    flags: list[Flag] = []
    position = 1
    while position < len(argv):
        word = argv[position]
        if word == "--":
            operands += argv[position + 1 :]
            break
        if is_option(word):
            position = take_option(argv, position, value_options, flags, clusters=program not in _NO_CLUSTERS)
            continue
        if not operands:  # It may be a subcommand with options of its own.
            value_options += VALUE_OPTIONS.get(f"{program} {word}", "").split()
        operands.append(word)
        position += 1
    return Arguments(tuple(operands), tuple(flags))


def without_dashes(words: list[str]) -> list[str]:
    """The words without a leading `--`."""
    if words[:1] == ["--"]:
        return words[1:]
    return words


def take_option(
    argv: Sequence[str], position: int, value_options: Collection[str], flags: list[Flag], clusters: bool = True
) -> int:
    """Add the flags of the option at `position` to `flags`. Return the position after the option and its value."""
    word = argv[position]
    if clusters and word[1] != "-" and word not in value_options:
        return _take_cluster(argv, position, value_options, flags)
    name, equals, value = word.partition("=")
    if equals:
        flags.append((name, same_kind(word, value)))
    elif word in value_options:
        flags.append((word, _word_after(argv, position)))
        return position + 2
    else:
        flags.append((word, None))
    return position + 1


def _take_cluster(argv: Sequence[str], position: int, value_options: Collection[str], flags: list[Flag]) -> int:
    """Take short options that share a word, such as `-xzf`. The first that takes a value ends the cluster."""
    word = argv[position]
    for end, letter in enumerate(word[1:], start=2):
        name = "-" + letter
        if name in value_options:
            if end < len(word):
                flags.append((name, same_kind(word, word[end:])))
                return position + 1
            flags.append((name, _word_after(argv, position)))
            return position + 2
        if not letter.isalnum() and letter not in "#?":  # Such as the unknown part of `-$flags`.
            break
        flags.append((name, None))
    return position + 1


def _word_after(argv: Sequence[str], position: int) -> str | None:
    if position + 1 < len(argv):
        return argv[position + 1]
    return None


def workdir(command: Command) -> str | None:
    """The folder that a command works in, after options such as git's `-C`. None if that is not known."""
    program, folder = command.program, command.cwd
    if program not in _FOLDER_OPTIONS:
        return folder
    argv = command.argv
    if program == "git":  # After the subcommand, `-C` means other things.
        argv = _before_subcommand(program, argv)
    for value in split_arguments(program, argv).values(*_FOLDER_OPTIONS[program]):
        folder = None if isinstance(value, Unknown) else absolute_path(value or ".", folder)
    return folder


def _before_subcommand(program: str, argv: tuple[str, ...]) -> tuple[str, ...]:
    value_options = VALUE_OPTIONS[program].split()
    position = 1
    while position < len(argv) and is_option(argv[position]):
        position = take_option(argv, position, value_options, [])
    return argv[:position]
