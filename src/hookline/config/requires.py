"""Check `requires`, the versions of Hookline that a config is written for."""

import shlex
import sys

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from hookline.base.version import __version__
from hookline.config.match_keys import Mistakes
from hookline.config.values import Table


def check_requires(tables: Table) -> Mistakes:
    wanted = tables["requires"]
    versions = _versions(wanted)
    if not versions:
        yield "requires", f'expected a range of versions in quotes, such as ">={__version__}" or ">=0.2, <1".'
    elif not versions.contains(__version__, prereleases=True):
        yield "requires", f"it needs Hookline {wanted}, and this is {__version__}. {_how_to_upgrade(tables)}"


def _versions(wanted: object) -> SpecifierSet | None:
    if not isinstance(wanted, str):
        return None
    try:
        return SpecifierSet(wanted)
    except InvalidSpecifier:
        return None


def _how_to_upgrade(tables: Table) -> str:
    # Never "hookline" by itself: that would name a package on PyPI, wherever this installation came from.
    source = "SOURCE"
    if isinstance(tables.get("install"), str):
        source = shlex.quote(tables["install"])
    text = (
        f"Install such a version with `uv tool install --force {source}` or "
        f"`{shlex.quote(sys.executable)} -m pip install --upgrade {source}`, and then run `hookline init`."
    )
    if source == "SOURCE":
        text += " SOURCE is the git URL or folder that you install Hookline from."
    return text
