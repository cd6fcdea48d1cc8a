"""Check `extends`, the list of shared policies."""

import re

from hookline.config.entries import Extends
from hookline.config.match_keys import Mistakes
from hookline.config.values import Table

_PASSWORD_IN_URL = r"\w+://[^/@]*:[^/@]*@"
_FOLDER_NAME = r"[A-Za-z0-9_][A-Za-z0-9_-]*"
_NOT_IN_A_REF = r"^[-+]|[\s:*?\[\\^~]|\.\."


def check_policy(table: Table) -> Mistakes:
    """`table` has the right keys and types."""
    policy = Extends.of(table)
    if policy.git.startswith("-") or not policy.git.isprintable():
        yield "git", "expected the URL or the path of a git repository."
    if re.match(_PASSWORD_IN_URL, policy.git):
        yield "git", "the URL has a password in it, and this file is committed. Remove it: git uses your credentials."
    if re.search(_NOT_IN_A_REF, policy.ref) or not policy.ref.isprintable():
        yield "ref", "expected the name of one tag or branch, or a commit."
    if ".." in policy.path.split("/") or not policy.path.isprintable():
        yield "path", 'expected a folder in that repository, such as "policies/backend".'
    if not re.fullmatch(_FOLDER_NAME, policy.name):
        yield "name", "it is the name of a folder, so use only letters, digits, - and _."


def check_names_differ(tables: list[Table]) -> Mistakes:
    names = [Extends.of(table).name.lower() for table in tables]
    for name in sorted(set(names)):
        if names.count(name) > 1:
            yield "extends", f'two policies would be copied to shared/{name}. Give one of them a name = "…".'
