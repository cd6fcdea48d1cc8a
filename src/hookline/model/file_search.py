"""Find the files that a tool would reach from a name or a glob."""

import os
from collections.abc import Iterator

_SKIPPED = ("node_modules", ".git", ".venv", "__pycache__")  # the agents' searches leave these out too
_MOST_FOLDERS = 5000


def files_under(root: str) -> Iterator[str]:
    """The nearest come first."""
    folders = [root]
    for folder in folders:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except (OSError, ValueError):
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry.path
            elif entry.name not in _SKIPPED and len(folders) < _MOST_FOLDERS:
                folders.append(entry.path)


def alternatives(glob: str) -> list[str]:
    """`a.{js,ts}` gives `a.js` and `a.ts`."""
    before, brace, rest = glob.partition("{")
    choices, closing, after = rest.partition("}")
    if not brace or not closing or glob.count(",") > 30 or glob.count("{") > 4:
        return [glob]
    return [each for choice in choices.split(",") for each in alternatives(before + choice + after)]


def named_by_filter(file_filter: str, root: str) -> list[str]:
    """What a search's filter names: the file of `prod.yaml`, the folder of `config/*.yaml`, none for `*.py`."""
    globs = [part for word in file_filter.split() for each in alternatives(word) for part in each.split(",")]
    found = []
    for glob in globs:
        name = glob.removeprefix("**/")
        fixed = name
        while any(wildcard in fixed for wildcard in "*?[{"):
            fixed = os.path.dirname(fixed)
        if not fixed or glob.startswith("!"):
            continue
        matches = []
        if fixed == name and ("/" not in name or name != glob):  # it matches at any depth
            ending = os.path.normcase(os.sep + name)
            matches = [path for path in files_under(root) if os.path.normcase(path).endswith(ending)]
        found += matches or [os.path.join(root, fixed)]
    return found
