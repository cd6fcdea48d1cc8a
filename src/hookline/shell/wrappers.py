"""Programs that run the command given in their arguments, and how to find that command."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hookline.base.quick_typing import Any, TypeAlias
from hookline.shell.options import VALUE_OPTIONS, Arguments, Flag, is_option, take_option

UserWrappers: TypeAlias = Mapping[str, Mapping[str, Any]]
"""The `[wrappers]` table of the config, as in `{"doppler run": {"values": ["-p"], "operands": 0}}`."""
_ANY_NUMBER = 99


class Wrapper:
    """How one program takes the command that it runs. Each list of options is one string of words."""

    def __init__(
        self,
        values: str = "",
        operands: int = 0,
        *,
        runs_nothing: str = "",
        chdir: str = "",
        shell_line: str = "",
        joins_words: bool = False,
        ends_at_dashes: bool = False,
        elsewhere: bool = False,
        starts_after: str = "",
        stands_for: str = "",
        options_first: bool = False,
    ) -> None:
        self.values = f"{values} {chdir} {shell_line}"  # Options that take a value.
        self.operands = operands  # How many operands come before the command.
        self.runs_nothing = runs_nothing + " --help --version"  # Options with which no command is run.
        self.chdir = chdir  # Options that name the folder to run in.
        self.shell_line = shell_line  # Options whose value is a shell line.
        self.joins_words = joins_words  # The command's words are joined and given to a shell.
        self.ends_at_dashes = ends_at_dashes  # `--` ends the operands, however few there were.
        self.elsewhere = elsewhere  # The command runs on another machine or in a container.
        self.starts_after = starts_after  # Options after which the command starts, as in `nix develop -c`.
        self.stands_for = stands_for  # It takes no command, and does what this program does with the same words.
        self.options_first = options_first  # An option after the operands is the command's.


class WrapperCall:
    """A command that starts with a wrapper, split into the wrapper's own arguments and the rest."""

    def __init__(self, wrapper: Wrapper, own: Arguments, command_start: int) -> None:
        self.wrapper = wrapper
        self.own = own
        self.command_start = command_start  # The position in `argv` of the first word that is not the wrapper's.


_PLAIN = Wrapper()
_UV = Wrapper(
    "-p -w -i -f -P -C --python --with --with-editable --with-requirements --from --project --package --extra --group "
    "--no-group --only-group --no-extra --env-file --index --index-url --default-index --extra-index-url --find-links "
    "--cache-dir --config-file --color --resolution --prerelease --exclude-newer --link-mode --python-preference "
    "--refresh-package --reinstall-package --upgrade-package --constraints --overrides --index-strategy",
    chdir="--directory",
)
_NPX = Wrapper("-p -w --package --workspace --registry --prefix --cache", shell_line="-c --call")
_PNPM = Wrapper("-F --filter --package", chdir="-C --dir")
_CONDA = Wrapper("-n -p --name --prefix", chdir="--cwd")
_TIMEOUT = Wrapper("-k -s --kill-after --signal", operands=1)
_MISE = Wrapper(
    "-j -E --jobs --env", operands=_ANY_NUMBER, chdir="-C --cd", shell_line="-c --command", ends_at_dashes=True
)
_TMUX = Wrapper("-L -S -f -s -n -t -e -x -y -F -l", chdir="-c", joins_words=True)
_CONTAINER_OPTIONS = (
    f"{VALUE_OPTIONS['docker']} -e -u -w -v -p -m -h --env --env-file --user --workdir --volume --volumes-from --mount "
    "--publish --name --network --net --platform --entrypoint --label --memory --cpus --gpus --hostname --add-host "
    "--cap-add --cap-drop --device --dns --ipc --pid --pull --restart --security-opt --shm-size --tmpfs --ulimit "
    "--detach-keys --index"
)
_CONTAINER = Wrapper(_CONTAINER_OPTIONS, operands=1, elsewhere=True, options_first=True)
_COMPOSE = Wrapper(
    f"{_CONTAINER_OPTIONS} {VALUE_OPTIONS['docker compose']}", operands=1, elsewhere=True, options_first=True
)
_POD = Wrapper(VALUE_OPTIONS["kubectl"] + " --image --env --restart", operands=1, ends_at_dashes=True, elsewhere=True)
_AFTER_DASHES = Wrapper(operands=_ANY_NUMBER, ends_at_dashes=True)
# Each key is a program, and then the subcommands that make it a wrapper.
WRAPPERS = {
    "env": Wrapper("-u -a -P --unset --argv0", chdir="-C --chdir", shell_line="-S --split-string"),
    "sudo": Wrapper(
        "-u -g -h -p -C -r -t -T -U -R --user --group --host --prompt --role --type --close-from "
        "--command-timeout --other-user --chroot",
        runs_nothing="-l -v -K -e -V --list",
        chdir="-D --chdir",
    ),
    "doas": Wrapper("-u -C"),
    "su": Wrapper("-s -g --shell", operands=_ANY_NUMBER, shell_line="-c --command"),
    "runuser": Wrapper("-u -g -s --user", shell_line="-c --command"),
    "script": Wrapper("-t", operands=1, shell_line="-c --command"),
    "time": Wrapper("-f -o --format --output"),
    "timeout": _TIMEOUT,
    "gtimeout": _TIMEOUT,
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n --class --classdata", runs_nothing="-p"),
    "taskset": Wrapper(operands=1, runs_nothing="-p"),
    "chrt": Wrapper(operands=1, runs_nothing="-p"),
    "stdbuf": Wrapper("-i -o -e --input --output --error"),
    "command": Wrapper(runs_nothing="-v -V"),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w -E --timeout --wait --conflict-exit-code", operands=1, shell_line="-c --command"),
    "watch": Wrapper("-n --interval", joins_words=True),
    "strace": Wrapper("-e -o -p -s -u -E -P"),
    "caffeinate": Wrapper("-t -w"),
    "xvfb-run": Wrapper("-n -s -f -e --server-args"),
    "xargs": Wrapper(
        "-I -J -R -S -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file --max-chars --process-slot-var"
    ),
    "parallel": Wrapper(
        "-j -n -N -I -a -P -L -S -C -d --jobs --delay --timeout --max-args --max-procs --arg-file --colsep --delimiter "
        "--halt --joblog --results --retries --sshlogin --tagstring --tmpdir --workdir --env --load --memfree",
        runs_nothing="--dry-run",
        joins_words=True,
    ),
    "uv run": _UV,
    "uv tool run": _UV,
    "uvx": _UV,
    "pipx run": Wrapper("--spec --python --pip-args --index-url -i"),
    "poetry run": Wrapper("-P --project", chdir="-C --directory"),
    "pdm run": Wrapper("-p --project --venv"),
    "hatch run": Wrapper("-e --env"),
    "pixi run": Wrapper("-e --environment --manifest-path"),
    "coverage run": Wrapper("--source --rcfile --include --omit --data-file"),
    "conda run": _CONDA,
    "mamba run": _CONDA,
    "micromamba run": _CONDA,
    "npx": _NPX,
    "pnpx": _NPX,
    "bunx": _NPX,
    "bun x": _NPX,
    "npm exec": _NPX,
    "npm x": _NPX,
    "pnpm exec": _PNPM,
    "pnpm dlx": _PNPM,
    "yarn exec": Wrapper(chdir="--cwd"),
    "yarn dlx": Wrapper("-p --package"),
    "mise exec": _MISE,
    "mise x": _MISE,
    **{f"tmux {name}": _TMUX for name in ("new-session", "new", "new-window", "neww", "split-window", "splitw")},
    "direnv exec": Wrapper(operands=1),
    "dotenv": Wrapper("-e -f -c -v"),
    "dotenv run": Wrapper("-f --file"),
    "nix-shell": Wrapper("-A -I", operands=_ANY_NUMBER, shell_line="--run --command"),
    "nix develop": Wrapper("--profile -f --file", operands=_ANY_NUMBER, starts_after="-c --command"),
    "nix shell": Wrapper("-f --file", operands=_ANY_NUMBER, starts_after="-c --command"),
    "devbox run": Wrapper("-c -e --config --env --env-file"),
    "op run": Wrapper("--env-file --account"),
    "doppler run": Wrapper("-p -c -t --project --config --token --scope --mount --fallback", shell_line="--command"),
    "infisical run": Wrapper("-e --env --path --projectId --token", shell_line="-c --command"),
    "dotenvx run": Wrapper("-e -f --env --env-file --convention"),
    "env-cmd": Wrapper("-e -f -r --environments --file --rc-file"),
    "aws-vault exec": Wrapper("-d -t --duration --mfa-token --region --backend --prompt", operands=1),
    "chamber exec": _AFTER_DASHES,
    "railway run": Wrapper("-s -e --service --environment"),
    "fnm exec": Wrapper("--using"),
    "volta run": Wrapper("--node --npm --pnpm --yarn --env"),
    "nvm exec": Wrapper(operands=1),
    "cross-env-shell": Wrapper(joins_words=True),
    "minikube kubectl": Wrapper("-p --profile", stands_for="kubectl"),
    **dict.fromkeys(("proxychains", "proxychains4"), Wrapper("-f")),
    **dict.fromkeys(("microk8s", "k3s", "k0s"), _PLAIN),
    "rustup run": Wrapper(operands=1),
    "xcrun": Wrapper("-sdk --sdk -toolchain --toolchain", runs_nothing="-f --find"),
    "arch": Wrapper("-arch"),
    "gosu": Wrapper(operands=1),
    "sshpass": Wrapper("-p -f -d -P"),
    "rtk": _PLAIN,
    "rtk proxy": _PLAIN,
    "rtk run": Wrapper(shell_line="-c --command", joins_words=True),
    **{f"rtk {name}": Wrapper(joins_words=True) for name in ("err", "test", "summary")},
    **dict.fromkeys(
        ("rtk read", "rtk smart", "rtk json", "rtk log"),
        Wrapper("-l -m -d --level --max-lines --tail-lines --depth", stands_for="cat"),
    ),
    "ssh": Wrapper(
        "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w",
        operands=1,
        runs_nothing="-N -G -V -O -Q -W",
        joins_words=True,
        elsewhere=True,
    ),
    "vagrant ssh": Wrapper(operands=_ANY_NUMBER, shell_line="-c --command", elsewhere=True),
    "heroku run": Wrapper("-a -r -e -s --app --remote --env --size", joins_words=True, elsewhere=True),
    **{
        f"{program} {verb}": _CONTAINER
        for program in ("docker", "podman", "nerdctl", "docker container", "podman container")
        for verb in ("exec", "run")
    },
    **{
        f"{program} {verb}": _COMPOSE
        for program in ("docker compose", "podman compose", "docker-compose", "podman-compose")
        for verb in ("exec", "run")
    },
    **{f"{program} {verb}": _POD for program in ("kubectl", "oc") for verb in ("exec", "run", "debug")},
    "git submodule foreach": Wrapper("-c", chdir="-C", joins_words=True),
    "git bisect run": Wrapper("-c", chdir="-C"),
    "git rebase": Wrapper("-c --onto", operands=_ANY_NUMBER, chdir="-C", shell_line="-x --exec"),
    "git filter-branch": Wrapper(
        "-c -d --subdirectory-filter --original",
        operands=_ANY_NUMBER,
        chdir="-C",
        shell_line="--setup --env-filter --tree-filter --index-filter --parent-filter --msg-filter --commit-filter",
        elsewhere=True,  # It works on a copy of each commit.
    ),
    "git for-each-repo": Wrapper("-c --config", stands_for="git", elsewhere=True),
    **dict.fromkeys(("nohup", "setsid", "builtin", "busybox", "chronic", "unbuffer", "cross-env", "corepack"), _PLAIN),
    **dict.fromkeys(("pipenv run", "rye run", "bundle exec", "pyenv exec", "rbenv exec", "asdf exec"), _PLAIN),
    **dict.fromkeys(("noglob", "nocorrect", "winpty", "torsocks", "fakeroot", "nodenv exec", "composer exec"), _PLAIN),
}

# Any program that is not named in this file may be a wrapper too. See `bash.guesses`.
# These take their arguments as data.
DATA_PROGRAMS = frozenset(
    """echo printf man info tldr help which whereis whatis apropos type hash test [ [[ ls tree stat file du df cat tac
    head tail less more bat nl od xxd hexdump strings base64 wc sort uniq cut paste tr diff cmp comm column rev grep
    egrep fgrep rg ag ack sed gsed jq yq rm rmdir unlink shred tee touch truncate mkdir mktemp cp mv ln install chmod
    chown chgrp scp rsync tar zip unzip gzip gunzip dd curl wget basename dirname realpath readlink date sleep seq expr
    yes ps pgrep pkill kill killall pidof lsof id printenv history unalias complete compgen vi vim nvim nano code open
    say logger cowsay figlet md5 md5sum shasum sha256sum psql mysql sqlite3 redis-cli pytest jest vitest mypy ruff black
    eslint prettier tsc gofmt golangci-lint shellcheck shfmt claude codex gemini
    notify-send terminal-notifier espeak ast-grep sd fzf pwd whoami uname warn die fail error notify""".split()  # noqa: SIM905
)
# The words after these are their own subcommands, as in `docker rm`. Only one of `_RUNNING_VERBS` may start a command.
SUBCOMMAND_PROGRAMS = frozenset(
    """gh glab hg svn jj docker podman docker-compose kubectl oc helm aws gcloud gsutil az terraform tofu pulumi vercel
    heroku fly flyctl npm pnpm yarn bun pip pip3 pipx uv poetry pdm conda mamba micromamba cargo rustup go gem bundle
    composer dotnet brew apt apt-get apt-cache dpkg dnf yum apk pacman snap winget choco asdf mise systemctl journalctl
    launchctl service fnm hatch netlify tinygo cxas hookline""".split()  # noqa: SIM905
)
_RUNNING_VERBS = {"run", "exec", "x", "ssh", "shell", "rsh", "watch", "execute-command", "run-command"}
_RUNNING_VERBS |= {"send-command", "start-session"}


def _by_program(wrappers: dict[str, Wrapper]) -> dict[str, list[tuple[list[str], Wrapper]]]:
    """For each program, its rows: the subcommands that make it a wrapper, and how it then takes its command."""
    rows: dict[str, list[tuple[list[str], Wrapper]]] = {}
    for name, wrapper in wrappers.items():
        program, *subcommands = name.split() or [""]
        rows.setdefault(program, []).append((subcommands, wrapper))
    return rows


_ROWS = _by_program(WRAPPERS)


def may_wrap(program: str, argv: Sequence[str]) -> bool:
    """A quick test. If it is false, the command is none of the built-in wrappers."""
    return any(not subcommands or subcommands[0] in argv for subcommands, _ in _ROWS.get(program, ()))


def is_known(program: str) -> bool:
    return program in DATA_PROGRAMS or program in SUBCOMMAND_PROGRAMS or program == "git"


def first_possible_command(program: str, argv: Sequence[str]) -> int:
    """The first position at which a command could start, if the program is a wrapper that has no row."""
    if program in DATA_PROGRAMS or program == "git":
        return len(argv)
    if program not in SUBCOMMAND_PROGRAMS:
        return 1
    for position, word in enumerate(argv):
        if word in _RUNNING_VERBS and (program, word) != ("gh", "run"):  # `gh run` is about workflow runs.
            return position + 1
    return len(argv)


def unwrap(program: str, argv: Sequence[str], user_wrappers: UserWrappers | None) -> WrapperCall | None:
    """Split a command if it is a wrapper. A row with subcommands wins over one without, and then the user's row."""
    rows = _ROWS.get(program, [])
    if user_wrappers:
        rows = _user_rows(program, user_wrappers) + rows
    fallback = None
    for subcommands, wrapper in rows:
        if not subcommands:
            fallback = fallback or _split_call(argv, subcommands, wrapper)
        elif subcommands[0] in argv:
            call = _split_call(argv, subcommands, wrapper)
            if call:
                return call
    return fallback


def _user_rows(program: str, user_wrappers: UserWrappers) -> list[tuple[list[str], Wrapper]]:
    wrappers = {}
    for name, row in user_wrappers.items():
        if name.startswith(program):
            wrappers[name] = Wrapper(" ".join(row.get("values", ())), row.get("operands", 0))
    return _by_program(wrappers).get(program, [])


def _split_call(argv: Sequence[str], subcommands: list[str], wrapper: Wrapper) -> WrapperCall | None:
    """Take the wrapper's own words. None if its first operands are not these subcommands."""
    most_operands = len(subcommands) + wrapper.operands
    fewest_operands = most_operands
    if wrapper.ends_at_dashes:
        fewest_operands = len(subcommands)
    value_options = wrapper.values.split()
    flags: list[Flag] = []
    operands: list[str] = []
    position = 1
    while position < len(argv):
        word = argv[position]
        if word in ("--", "-"):
            position += 1
            if word == "--" and len(operands) >= fewest_operands:
                break
        elif word in wrapper.starts_after.split():
            position += 1
            break
        elif wrapper.options_first and len(operands) == most_operands:
            break
        elif is_option(word):
            position = take_option(argv, position, value_options, flags)
        elif len(operands) < most_operands:
            operands.append(word)
            position += 1
        else:
            break
    if operands[: len(subcommands)] != subcommands:
        return None
    return WrapperCall(wrapper, Arguments(tuple(operands), tuple(flags)), position)
