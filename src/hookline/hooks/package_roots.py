"""Find the package that each file belongs to, for a rule with `per_package`."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import filter as matching
from functools import cache

from hookline.base import system
from hookline.base.folders import listing

# A folder that has one of these is the root of a package.
MANIFESTS = (
    *("package.json", "deno.json", "deno.jsonc", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "composer.json", "Gemfile", "*.gemspec", "mix.exs", "pubspec.yaml"),
    *("Package.swift", "*.csproj", "*.fsproj"),
)


def by_package(paths: Iterable[str], top: str, manifests: Sequence[str] | bool) -> dict[str, list[str]]:
    """The paths, by the nearest folder up to `top` that has a manifest.

    With `True` for the usual manifests, a file that is in no package goes with `top`. With a list, it is left out.
    """
    names = MANIFESTS if isinstance(manifests, bool) else manifests

    @cache
    def root_of(folder: str) -> str | None:
        if not system.is_inside(folder, top):
            return None
        entries, _ = listing(folder)
        if any(matching(entries, name) for name in names):
            return folder
        if folder == top:
            return None
        return root_of(os.path.dirname(folder))

    packages: dict[str, list[str]] = {}
    for path in paths:
        root = root_of(path if os.path.isdir(path) else os.path.dirname(path))
        if root or manifests is True:
            packages.setdefault(root or top, []).append(path)
    return dict(sorted(packages.items()))
