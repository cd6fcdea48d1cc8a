"""Divides a command's words into operands and flags."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from hookline.base.pattern_syntax import is_option as is_option
from hookline.base.quick_typing import NamedTuple, TypeAlias
from hookline.shell.model import Command, Unknown, absolute_path, same_kind

_COMPOSE = "-f -p --file --project-name --profile --env-file --project-directory --ansi --parallel --progress"
# The options that take a value. A subcommand's row adds to its program's.
VALUE_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix",
    "git commit": "-m -F -t --message --file --author --date --fixup --squash --trailer --template --cleanup "
    "--reuse-message --reedit-message --pathspec-from-file",
    "git tag": "-m -F -u --message --file",
    "git merge": "-m -F -s -X --message --strategy --strategy-option",
    "git push": "-o --push-option --repo --receive-pack --exec --recurse-submodules",
    "git stash": "-m --message --pathspec-from-file",
    "git clean": "-e --exclude",
    "git checkout": "-b -B --orphan --conflict --pathspec-from-file",
    "git switch": "--create --force-create --orphan --conflict",
    "git restore": "-s --source --conflict --pathspec-from-file",
    "git reset": "--pathspec-from-file",
    "git rebase": "-x -s -X --exec --onto --strategy --strategy-option",
    "git log": "-n -S -G --grep --author --since --until",
    "git grep": "-e -f -A -B",
    "git subtree": "-P -m -b --prefix --message --branch --annotate --onto",
    "git worktree": "-b -B --reason",
    "git clone": "-b -o --branch --origin --depth --filter --reference",
    "gh": "-R -t -b -F -f -H -X -B -l -q --repo --title --body --body-file --method --base --head --search --jq "
    "--hostname --json --label --limit",
    "gh auth": "-h -u --user",
    "gh config": "-h --host",
    "cxas": "--oauth-token --app-dir --to --app-name --display-name --project-id --location --env-file --target-dir",
    "docker": "-H -c -l --host --context --config --log-level --tlscacert --tlscert --tlskey",
    "docker compose": _COMPOSE,
    "docker-compose": _COMPOSE,
    "podman": "-c --connection --url --identity --root --runroot --runtime --log-level --storage-driver",
    "kubectl": "-n -s -f -l -o -c -v --namespace --context --kubeconfig --cluster --user --server --filename "
    "--selector --as --as-group --as-uid --token --username --password --cache-dir --certificate-authority "
    "--client-certificate --client-key --request-timeout --tls-server-name --profile --profile-output --v --vmodule "
    "--output --container --field-selector --grace-period --timeout",
    "helm": "-n -f --namespace --kube-context --kubeconfig --values --set --kube-apiserver --kube-as-user "
    "--kube-as-group --kube-ca-file --kube-token --registry-config --repository-cache --repository-config "
    "--burst-limit --qps --timeout",
    "aws": "--profile --region --output --endpoint-url --query --color --ca-bundle --cli-read-timeout "
    "--cli-connect-timeout --cli-binary-format",
    "gcloud": "--project --account --configuration --format --region --zone --verbosity --billing-project "
    "--impersonate-service-account --access-token-file --flags-file --flatten --trace-token",
    "az": "-o -g -n --output --query --subscription --resource-group --name",
    "terraform": "-var -var-file -target",
    "terragrunt": "-var -var-file -target --working-dir --config --log-level --parallelism --tf-path --experiment",
    "helmfile": "-e -f -l -n --environment --file --selector --namespace --kube-context --kubeconfig --log-level",
    "migrate": "-source -path -database -prefetch -lock-timeout",
    "goose": "-dir -table -env -timeout -certfile",
    "rclone": "--config --include --exclude --filter --transfers --log-file --log-level --bwlimit",
    "restic": "-r -p -o --repo --repository-file --password-file --password-command --cache-dir --option",
    "vercel": "-t -S -A -Q --token --scope --cwd --local-config --global-config",
    "fly": "-a -c -t --app --config --access-token",
    "heroku": "-a -r --app --remote",
    "wrangler": "-c -e --config --env --cwd --env-file",
    "firebase": "-P -c --project --account --token --config",
    "supabase": "-o --workdir --profile --output --project-ref --db-url",
    "doctl": "-t -c -o -u --access-token --config --context --output --api-url",
    "cdk": "-a -c -o -r --app --context --output --profile --role-arn",
    "pulumi": "-C -s -v --cwd --stack --color --verbose",
    "npm": "-w -C --prefix --workspace --registry --tag --loglevel --userconfig --globalconfig --cache --otp --access "
    "--scope --omit --include",
    "pnpm": "-C -F --dir --filter --filter-prod --registry --reporter --loglevel --workspace-concurrency --tag",
    "yarn": "--cwd --registry --cache-folder --modules-folder --mutex --network-timeout",
    "bun": "-F --cwd --filter --env-file --preload",
    "cargo": "-C -Z -p --config --color --manifest-path --package",
    "make": "-C -f -I -o -W --directory --file --makefile",
    "pip": "-r -c -i --python --proxy --index-url --log --cache-dir --cert --timeout --retries --trusted-host",
    "uv": "--directory --project --python -p --cache-dir --config-file --color",
    "systemctl": "-H -M -t -p --host --machine --type --property --state --root",
    "rm": "",
    "head": "-n -c --lines --bytes",
    "tail": "-n -c -s --lines --bytes --pid",
    "grep": "-e -f -m -A -B -C -d --regexp --file --max-count --include --exclude --exclude-dir --context",
    "rg": "-e -f -g -t -T -m -A -B -C -j -r -M -d --regexp --file --glob --iglob --type --replace --max-count",
    "fd": "-e -t -d -E -S -o -c -j --extension --type --max-depth --min-depth --exact-depth --exclude --size --owner "
    "--changed-within --changed-before --color --threads --max-results --ignore-file --search-path --base-directory",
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
    "wget": "-O -o -P -i -T -t -U --output-document --directory-prefix --post-file --post-data --header --body-file",
    "curl": "-o -T -d -F -H -X -u -A -e -b -c -K -m -w -x --output --upload-file --data --data-binary --data-raw "
    "--data-urlencode --json --form --header --request --user --config --max-time --retry --output-dir",
}
# The options that take no value. An option that is in neither table may or may not take the word after it.
SWITCHES = {
    "git": "-p -P --paginate --no-pager --bare --no-replace-objects --no-optional-locks --no-lazy-fetch --no-advice "
    "--literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs",
    "docker": "-D --debug --tls --tlsverify --dry-run --compatibility --force",
    "kubectl": "-A --all --all-namespaces --force --insecure-skip-tls-verify --warnings-as-errors",
    "helm": "--debug --kube-insecure-skip-tls-verify",
    "aws": "--debug --no-verify-ssl --no-paginate --no-sign-request --no-cli-pager",
    "gcloud": "-q --quiet --log-http",
    "az": "--debug --verbose --only-show-errors",
    "terraform": "-auto-approve -no-color",
    "npm": "-g -s -q -y -f -ws --global --silent --quiet --verbose --yes --force --json --dry-run --workspaces",
    "pnpm": "-r -w -g -s --recursive --workspace-root --global --silent --parallel --stream",
    "yarn": "-s --silent --verbose --offline",
    "cargo": "-v -q --verbose --quiet --locked --offline --frozen",
    "make": "-s -k -B -n --silent --keep-going --always-make --no-print-directory",
    "pip": "-v -q --verbose --quiet --isolated --no-cache-dir --no-input",
    "uv": "-v -q -n --verbose --quiet --offline --no-cache",
    "systemctl": "-q --user --system --now --quiet --no-pager",
    "cxas": "--no-input",
}
# The long options of commands that accept the start of one, as in `git reset --har`.
_LONG_OPTIONS = {
    "git push": "all atomic branches delete dry-run exec follow-tags force force-if-includes force-with-lease mirror "
    "no-verify porcelain progress prune push-option quiet receive-pack recurse-submodules repo set-upstream signed "
    "tags thin verbose verify",
    "git reset": "hard intent-to-add keep merge mixed patch pathspec-file-nul pathspec-from-file quiet soft",
    "git clean": "dry-run exclude force interactive quiet",
    "git checkout": "conflict detach force merge orphan ours overlay patch pathspec-file-nul pathspec-from-file quiet "
    "theirs track",
    "git switch": "conflict create detach discard-changes force force-create merge orphan quiet track",
    "git restore": "conflict merge ours overlay patch pathspec-file-nul pathspec-from-file source staged theirs "
    "worktree",
    "git commit": "all allow-empty allow-empty-message amend author date dry-run edit file fixup message no-edit "
    "no-gpg-sign no-verbose no-verify patch signoff squash",
    "git branch": "all contains copy delete force format list merged move remotes",
    "git tag": "annotate delete file force format list message sign",
    "git add": "all dry-run force intent-to-add patch update",
    "git rm": "cached dry-run force",
    "git merge": "abort continue ff ff-only message no-commit no-edit no-ff no-verify no-verify-signatures squash",
    "git rebase": "abort autosquash autostash continue exec force-rebase interactive no-verify onto root skip",
    "git pull": "all autostash ff ff-only force no-rebase no-verify prune rebase",
    "rm": "dir force interactive no-preserve-root one-file-system preserve-root recursive verbose",
}
# Programs that take the same arguments as another.
ALIASES = {"egrep": "grep", "fgrep": "grep", "gawk": "awk", "gsed": "sed", "gmake": "make", "pip3": "pip"}
ALIASES |= {"oc": "kubectl", "tofu": "terraform", "podman-compose": "docker-compose", "fdfind": "fd"}
ALIASES |= {"hub": "git", "kubecolor": "kubectl"}
# Programs whose long options have one dash, so that `-name` is one flag and not four.
_NO_CLUSTERS = ("find", "terraform", "tofu", "terragrunt", "go", "java", "openssl", "ffmpeg")
# The options that make a program work in another folder.
FOLDER_OPTIONS = {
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
        return not dict(self.flags).keys().isdisjoint(names)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.flags if name in names and value is not None]


def arguments(command: Command, values: Collection[str] = ()) -> Arguments:
    """Split a command's words. `values` names options that take a value, besides those known for the program."""
    return split_arguments(command.program, command.argv, values)


def split_arguments(program: str, argv: Sequence[str], values: Collection[str] = ()) -> Arguments:
    """Split `argv` by the options of `program`. `argv[0]` is ignored."""
    program = ALIASES.get(program, program)
    value_options = _as_set(VALUE_OPTIONS.get(program, ""))
    if values:
        value_options = value_options.union(values)
    operands: list[str] = []
    flags: list[Flag] = []
    row = program
    position = 1
    while position < len(argv):
        word = argv[position]
        if word == "--":
            operands += argv[position + 1 :]
            break
        if is_option(word):
            if word[1] == "-" and row in _LONG_OPTIONS:
                position = _take_abbreviated(argv, position, value_options, flags, _LONG_OPTIONS[row])
                continue
            position = take_option(argv, position, value_options, flags, clusters=program not in _NO_CLUSTERS)
            continue
        if not operands:  # It may be a subcommand with options of its own.
            if program == "cargo" and word.startswith("+"):  # A toolchain, as in `cargo +nightly publish`.
                position += 1
                continue
            if program not in _LONG_OPTIONS:
                row = f"{program} {word}"
                if row in VALUE_OPTIONS:
                    value_options |= _as_set(VALUE_OPTIONS[row])
        operands.append(word)
        position += 1
    return Arguments(tuple(operands), tuple(flags))


@lru_cache(maxsize=256)
def _as_set(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _take_abbreviated(
    argv: Sequence[str], position: int, value_options: Collection[str], flags: list[Flag], long_options: str
) -> int:
    """Like `take_option`, for a long option that may be only the start of one of `long_options`."""
    word = argv[position]
    start, equals, value = word.removeprefix("--").partition("=")
    names = sorted(name for name in long_options.split() if name.startswith(start))
    if names and all(name.startswith(names[0]) for name in names):
        word = same_kind(word, f"--{names[0]}{equals}{value}")
    return position + take_option([word, *argv[position + 1 : position + 2]], 0, value_options, flags)


def may_be_a_value(program: str, argv: Sequence[str], position: int) -> bool:
    """Whether the word at `position` follows an option that is not known, and so may be that option's value."""
    before = argv[position - 1]
    if not is_option(before) or "=" in before or before == "--" or before[-1].isdigit():
        return False
    program = ALIASES.get(program, program)
    if program == "git" and position > len(before_subcommand(program, argv)):  # The table is complete from there on.
        return False
    return before not in SWITCHES.get(program, "").split()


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
    if program not in FOLDER_OPTIONS:
        return folder
    argv = command.argv
    if program == "git":  # After the subcommand, `-C` means other things.
        argv = before_subcommand(program, argv)
    for value in split_arguments(program, argv).values(*FOLDER_OPTIONS[program]):
        folder = None if isinstance(value, Unknown) else absolute_path(value or ".", folder)
    return folder


def before_subcommand(program: str, argv: Sequence[str]) -> tuple[str, ...]:
    """The program's name and its own options."""
    value_options = _as_set(VALUE_OPTIONS[program])
    position = 1
    while position < len(argv) and is_option(argv[position]):
        position = take_option(argv, position, value_options, [])
    return tuple(argv[:position])
