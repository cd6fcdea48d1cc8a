"""Divides a command's words into operands and flags."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .model import Command, Unknown
from .state import absolute

# The options that take a value. A subcommand's row adds to its program's.
VALUES = {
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
ALIASES = {"egrep": "grep", "fgrep": "grep", "gawk": "awk", "gsed": "sed", "gmake": "make", "pip3": "pip"}
_NO_CLUSTERS = ("find", "terraform", "tofu", "go", "java", "openssl", "ffmpeg")  # Their long options have one dash.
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


class Arguments(NamedTuple):
    operands: tuple[str, ...]
    """Subcommands included."""
    flags: tuple[tuple[str, str | None], ...]
    """Each flag and its value, in order. A cluster such as `-uf` gives a flag for each letter."""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.flags)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.flags if name in names and value is not None]


def arguments(command: Command, values: Collection[str] = ()) -> Arguments:
    """Split a command's words. `values` names options that take a value, besides those known for the program."""
    return split(command.program, command.argv, values)


def split(program: str, argv: Sequence[str], values: Collection[str] = ()) -> Arguments:
    program = ALIASES.get(program, program)
    valued = [*VALUES.get(program, "").split(), *values]
    operands: list[str] = []
    flags: list[tuple[str, str | None]] = []
    place = 1
    while place < len(argv):
        word = argv[place]
        if word == "--":
            operands += argv[place + 1 :]
            break
        if is_option(word):
            place = take_option(argv, place, valued, flags, clusters=program not in _NO_CLUSTERS)
            continue
        if not operands:
            valued += VALUES.get(f"{program} {word}", "").split()
        operands.append(word)
        place += 1
    return Arguments(tuple(operands), tuple(flags))


def is_option(word: str) -> bool:
    return len(word) > 1 and word[0] == "-"


def take_option(
    argv: Sequence[str], place: int, valued: Collection[str], flags: list[tuple[str, str | None]], clusters: bool = True
) -> int:
    """Add the flags of the word at `place`, and give the place of the next word that is not their value."""
    word = argv[place]
    following = argv[place + 1] if place + 1 < len(argv) else None
    if word[1] == "-" or not clusters or word in valued:
        name, equals, value = word.partition("=")
        if equals:
            flags.append((name, type(word)(value)))
            return place + 1
        flags.append((word, following if word in valued else None))
        return place + 1 + (word in valued)
    for index in range(1, len(word)):
        name, rest = "-" + word[index], word[index + 1 :]
        if name in valued:
            flags.append((name, type(word)(rest) if rest else following))
            return place + 1 + (not rest)
        if not (word[index].isalnum() or word[index] in "#?"):  # Such as the unknown part of `-$flags`.
            break
        flags.append((name, None))
    return place + 1


def workdir(command: Command) -> str | None:
    """The folder that a command works in, after options such as git's `-C`. None if that is not known."""
    folder = command.cwd
    if names := _FOLDER_OPTIONS.get(command.program):
        argv = command.argv
        if command.program == "git":  # After the subcommand, `-C` means other things.
            place, valued = 1, VALUES["git"].split()
            while place < len(argv) and is_option(argv[place]):
                place = take_option(argv, place, valued, [])
            argv = argv[:place]
        for value in split(command.program, argv).values(*names):
            folder = None if isinstance(value, Unknown) else absolute(value or ".", folder)
    return folder
