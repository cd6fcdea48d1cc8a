"""Where the names come from that `fd` or `ls` gives to `rm`, as in `fd -x rm` or `ls -d ~/old/* | xargs rm -r`."""

from __future__ import annotations

import os

from hookline.shell import Command, arguments

FD_PROGRAMS = ("fd", "fdfind")
MATCH_EVERYTHING = ("", ".", ".*", "*")
# With only these options, fd leaves out no file that it would otherwise list.
FD_WIDE_OPTIONS = {
    "-H",
    "--hidden",
    "-I",
    "--no-ignore",
    "-u",
    "--unrestricted",
    "-0",
    "--print0",
    "-a",
    "-g",
    "--glob",
}
FD_WIDE_OPTIONS |= {"--absolute-path", "--search-path", "--base-directory", "-t", "--type"}
FD_WIDE_TYPES = {"f", "file", "d", "dir", "directory"}


def source_of(rm: Command) -> Command | None:
    """The first command of the pipeline that feeds it, if both run in the same folder."""
    if rm.fed_by and rm.fed_by[0].cwd == rm.cwd:
        return rm.fed_by[0]
    return None


def fd_folders(fd: Command) -> list[str]:
    args = arguments(fd)
    folders = [*args.operands[1:], *args.values("--search-path")] or ["."]
    for base in args.values("--base-directory"):
        folders = [type(base)(os.path.join(base, folder)) for folder in folders]
    return folders


def emptied_by_fd(rm: Command) -> list[str]:
    """The folders of which an `fd` with no filter gives every file to this command."""
    fd = source_of(rm)
    if fd is None or fd.program not in FD_PROGRAMS or len(rm.fed_by) != 1:
        return []
    args = arguments(fd)
    has_pattern = bool(args.operands) and args.operands[0] not in MATCH_EVERYTHING
    has_filter = not FD_WIDE_OPTIONS.issuperset(name for name, _ in args.flags)
    if has_pattern or has_filter or not FD_WIDE_TYPES.issuperset(args.values("-t", "--type")):
        return []
    return fd_folders(fd)


def ls_paths(ls: Command) -> list[str]:
    """The operands that it prints as they are. For any other folder, it prints only the names inside."""
    args = arguments(ls)
    return [word for word in args.operands if "*" in word or args.has("-d", "--directory")]
