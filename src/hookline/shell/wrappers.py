"""Programs that run the command given in their arguments, and how to find that command."""

from __future__ import annotations

from collections.abc import Sequence

from hookline.base.shells import SHELLS

from .options import Arguments, is_option, take_option
from .state import UserWrappers


class Wrapper:
    """Each list of options is one string of words."""

    def __init__(
        self,
        values: str = "",
        operands: int = 0,
        *,
        inert: str = "",
        chdir: str = "",
        text: str = "",
        joins: bool = False,
        dashes: bool = False,
    ) -> None:
        self.values = f"{values} {chdir} {text}"  # Options that take a value.
        self.operands = operands  # Operands that come before the command.
        self.inert = inert + " --help --version"  # With one of these, nothing is run.
        self.chdir = chdir  # Options that name the folder to run in.
        self.text = text  # Options whose value is a shell line.
        self.joins = joins  # The words are joined and given to a shell.
        self.dashes = dashes  # `--` ends the operands, however few there were.


_PLAIN = Wrapper()
_UV = Wrapper(
    "-p -w -i -f -P -C --python --with --with-editable --with-requirements --from --project --package --extra --group "
    "--no-group --only-group --no-extra --env-file --index --index-url --default-index --extra-index-url --find-links "
    "--cache-dir --config-file --color --resolution --prerelease --exclude-newer --link-mode --python-preference "
    "--refresh-package --reinstall-package --upgrade-package --constraints --overrides --index-strategy",
    chdir="--directory",
)
_NPX = Wrapper("-p -w --package --workspace --registry --prefix --cache", text="-c --call")
_PNPM = Wrapper("-F --filter --package", chdir="-C --dir")
_CONDA = Wrapper("-n -p --name --prefix", chdir="--cwd")
_TIMEOUT = Wrapper("-k -s --kill-after --signal", 1)
_MISE = Wrapper("-j -E --jobs --env", 99, chdir="-C --cd", text="-c --command", dashes=True)
_TMUX = Wrapper("-L -S -f -s -n -t -e -x -y -F -l", chdir="-c", joins=True)
WRAPPERS = {
    "env": Wrapper("-u -a --unset --argv0", chdir="-C --chdir", text="-S --split-string"),
    "sudo": Wrapper(
        "-u -g -h -p -C -r -t -T -U -R --user --group --host --prompt",
        inert="-l -v -K -e -V --list",
        chdir="-D --chdir",
    ),
    "doas": Wrapper("-u -C"),
    "su": Wrapper("-s -g --shell", 99, text="-c --command"),
    "runuser": Wrapper("-u -g -s --user", text="-c --command"),
    "script": Wrapper("-t", 1, text="-c --command"),
    "time": Wrapper("-f -o --format --output"),
    "timeout": _TIMEOUT,
    "gtimeout": _TIMEOUT,
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n --class --classdata", inert="-p"),
    "taskset": Wrapper("", 1, inert="-p"),
    "chrt": Wrapper("", 1, inert="-p"),
    "stdbuf": Wrapper("-i -o -e --input --output --error"),
    "command": Wrapper(inert="-v -V"),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w -E --timeout --wait --conflict-exit-code", 1, text="-c --command"),
    "watch": Wrapper("-n --interval", joins=True),
    "strace": Wrapper("-e -o -p -s -u -E -P"),
    "caffeinate": Wrapper("-t -w"),
    "xvfb-run": Wrapper("-n -s -f -e --server-args"),
    "xargs": Wrapper("-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file --max-chars"),
    "parallel": Wrapper("-j -n -N -I -a --jobs --delay --timeout", joins=True),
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
    "direnv exec": Wrapper("", 1),
    "dotenv": Wrapper("-e -f -c -v"),
    "dotenv run": Wrapper("-f --file"),
    "nix-shell": Wrapper("-A -I", 99, text="--run --command"),
    "git submodule foreach": Wrapper("-c", chdir="-C", joins=True),
    "git bisect run": Wrapper("-c", chdir="-C"),
    "git rebase": Wrapper("-c --onto", 99, chdir="-C", text="-x --exec"),
    **dict.fromkeys(("nohup", "setsid", "builtin", "busybox", "chronic", "unbuffer", "cross-env", "corepack"), _PLAIN),
    **dict.fromkeys(("pipenv run", "rye run", "bundle exec", "pyenv exec", "rbenv exec", "asdf exec"), _PLAIN),
}
INTERPRETERS = ("python", "pypy", "node", "nodejs", "perl", "ruby", "php", "fish")
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all")


def _by_program(wrappers: dict[str, Wrapper]) -> dict[str, list[tuple[list[str], Wrapper]]]:
    index: dict[str, list[tuple[list[str], Wrapper]]] = {}
    for name, wrapper in wrappers.items():
        program, *subcommands = name.split() or [""]
        index.setdefault(program, []).append((subcommands, wrapper))
    return index


_INDEX = _by_program(WRAPPERS)
_FOLLOWED = {*SHELLS, *INTERPRETERS, *PACKAGE_MANAGERS, "make", "gmake", "find", "eval", "trap", "source", "."}
_FOLLOWED.update(SCRIPT_RUNNERS)


def is_ordinary(argv: Sequence[str]) -> bool:
    """Whether a command is sure to run no other that can be seen."""
    name = argv[0]
    if "/" in name or "@" in name or name.rstrip("0123456789.") in _FOLLOWED or name in _FOLLOWED:
        return False
    return all(subcommands and subcommands[0] not in argv for subcommands, _ in _INDEX.get(name, ()))


def unwrap(program: str, argv: Sequence[str], users: UserWrappers | None) -> tuple[Wrapper, Arguments, int] | None:
    """If this is a wrapper: its row, its own arguments, and the place in `argv` where its command starts."""
    rows = _INDEX.get(program, [])
    if users:
        added = {
            name: Wrapper(" ".join(row.get("values", ())), row.get("operands", 0))
            for name, row in users.items()
            if name.startswith(program)
        }
        rows = _by_program(added).get(program, []) + rows
    best = None
    for subcommands, wrapper in rows:
        if (not subcommands or subcommands[0] in argv) and (found := _skip(argv, subcommands, wrapper)):
            if subcommands:
                return found
            best = best or found
    return best


def _skip(argv: Sequence[str], subcommands: list[str], wrapper: Wrapper) -> tuple[Wrapper, Arguments, int] | None:
    flags: list[tuple[str, str | None]] = []
    operands: list[str] = []
    valued, place = wrapper.values.split(), 1
    while place < len(argv):
        word = argv[place]
        if word in ("--", "-"):
            place += 1
            if word == "--" and len(operands) >= len(subcommands) + (0 if wrapper.dashes else wrapper.operands):
                break
        elif is_option(word):
            place = take_option(argv, place, valued, flags)
        elif len(operands) < len(subcommands) + wrapper.operands:
            operands.append(word)
            place += 1
        else:
            break
    if operands[: len(subcommands)] != subcommands:
        return None
    return wrapper, Arguments(tuple(operands), tuple(flags)), place
