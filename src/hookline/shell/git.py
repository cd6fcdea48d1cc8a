"""What git commands do, as far as their words say. Nothing here looks at a repository."""

from collections.abc import Sequence

from hookline.base.quick_typing import NamedTuple
from hookline.shell.model import Command, Unknown
from hookline.shell.options import arguments, split_arguments

_NEW_BRANCH_OPTIONS = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
# Options of git itself that can make it run another program.
_SETTINGS_OPTIONS = ("-c", "--config-env", "--exec-path")


class Checkout(NamedTuple):
    """What a `git checkout`, `git switch` or `git restore` does."""

    action: str
    """`checkout`, `switch` or `restore`."""
    operands: tuple[str, ...]
    """The revision and the paths, as given. The name of a new branch is not among them."""
    new_branch: str | None
    """The branch that it creates, as with `-b` or `-c`."""
    restores: bool
    """Its words show that it restores files. `git checkout NAME` does not show that: NAME may be a branch or a path."""
    paths: tuple[str, ...]
    """What it restores, if `restores` is true."""
    from_revision: bool
    """It restores the files from a revision that it names, and not from the index."""
    has_separator: bool
    """A `--` stands before the paths."""
    index_only: bool
    """It is `git restore --staged`, which leaves the working tree alone."""
    detaches: bool
    tracks: bool
    """With `--track`, `origin/fix` stands for a local branch `fix`."""
    forced: bool
    """It goes ahead even if that discards local changes."""
    interactive: bool
    """The person chooses hunk by hunk, with `--patch`."""
    resolves_conflict: bool
    """It takes one side of a conflict, with `--ours` or `--theirs`."""
    shows_help: bool

    @property
    def target(self) -> str | None:
        """The branch or revision that it moves to, if any. `-` stands for the branch that was left last."""
        if self.shows_help or self.interactive or self.resolves_conflict or self.action == "restore":
            return None
        if self.new_branch is not None:
            return self.new_branch
        if self.restores:
            return None
        if not self.operands:
            return ""  # It stays on the same commit, as in `git switch --detach`.
        return self.operands[0]


def checkout(command: Command) -> Checkout | None:
    """What the command does, if it is a `git checkout`, `git switch` or `git restore`."""
    if command.program != "git":
        return None
    given = arguments(command)
    if not given.operands or given.operands[0] not in ("checkout", "switch", "restore"):
        return None
    action, operands = given.operands[0], given.operands[1:]
    # Before the subcommand, `-c` and `-C` are git's own options and create no branch.
    own = arguments(command._replace(argv=("git", *command.argv[command.argv.index(action) :])))

    has_separator = "--" in command.argv
    restores = from_revision = False
    paths: tuple[str, ...] = ()
    if own.has("--pathspec-from-file"):
        restores, paths, from_revision = True, (Unknown("…"),), bool(operands) or own.has("-s", "--source")
    elif action == "restore":
        restores, paths, from_revision = True, operands, own.has("-s", "--source")
    elif action == "checkout" and (len(operands) > 1 or "--" in command.argv[:-1]):
        restores, paths = True, operands[1:]
        if has_separator:
            paths = command.argv[command.argv.index("--") + 1 :]
        from_revision = len(paths) < len(operands)

    return Checkout(
        action=action,
        operands=operands,
        new_branch=next(iter(own.values(*_NEW_BRANCH_OPTIONS)), None),
        restores=restores,
        paths=paths,
        from_revision=from_revision,
        has_separator=has_separator,
        index_only=given.has("-S", "--staged") and not given.has("-W", "--worktree"),
        detaches=own.has("-d", "--detach"),
        tracks=own.has("-t", "--track"),
        forced=given.has("-f", "--force", "--discard-changes"),
        interactive=given.has("-p", "--patch"),
        resolves_conflict=given.has("--ours", "--theirs"),
        shows_help=given.has("-h", "--help"),
    )


def applies_patch(program: str, argv: Sequence[str]) -> bool:
    if program == "git" and ("apply" in argv or "am" in argv):
        return split_arguments(program, argv).operands[:1] in (("apply",), ("am",))
    return program == "patch"


def is_plain(command: Command) -> bool:
    """Whether the command does only what its words suggest, so that it is safe to approve by those words.

    It must be `bare`, though it may discard its output. Git must also get no settings, because
    `git -c core.fsmonitor=./x status` runs a program.
    """
    kept = tuple(redirect for redirect in command.redirects if redirect.target != "/dev/null")
    if not command._replace(redirects=kept).bare:
        return False
    if command.program != "git":
        return True
    has_settings = any(word.startswith(_SETTINGS_OPTIONS) for word in command.argv)
    return not (has_settings and command.argv[1].startswith("-"))
