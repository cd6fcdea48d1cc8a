"""The shape of a `[[deploy]]` table in the config, and the mistakes that its types alone do not catch.

This is imported only when the config is checked, because msgspec is too slow to import on every hook call.
"""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from hookline.packs.deploy import TIMEOUT
from hookline.shell import Pattern

Text = Annotated[str, Meta(min_length=1)]
OptionalText = Text | UnsetType
OneOrMore = Text | Annotated[list[Text], Meta(min_length=1)]


def _doc(text: str) -> Meta:
    return Meta(description=text)


class Deploy(Struct, forbid_unknown_fields=True):
    """Guards for a tool that pushes a folder somewhere."""

    name: Text
    push: Annotated[OneOrMore, _doc("A command pattern for the push")]
    folder: Annotated[Text, _doc("What it pushes, relative to the project")]
    lint: Annotated[OptionalText, _doc("A shell line that must succeed first; {dir} is the folder")] = UNSET
    pull: Annotated[OptionalText, _doc("A shell line that copies what is deployed into {dir}")] = UNSET
    target: Annotated[OptionalText, _doc("An argument that the push must have, or a flag and its value")] = UNSET
    ignore: Annotated[list[Text], _doc("Globs for what is not deployed, relative to the folder")] = []
    timeout: Annotated[float, Meta(gt=0, le=560), _doc("Seconds")] = TIMEOUT


SHAPE = Deploy


def mistakes(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each wrong key with what is wrong. Values of the wrong type are skipped: `SHAPE` reports those."""
    for pattern in _push_patterns(table):
        try:
            Pattern(pattern)
        except ValueError as error:
            yield "push", str(error)
    if not table.keys() & {"lint", "pull", "target"}:
        yield "", "it checks nothing. Give it lint, pull or target."
    pull = table.get("pull")
    if isinstance(pull, str) and "{dir}" not in pull:
        yield "pull", "it must copy into {dir}, or it would overwrite the local folder."


def _push_patterns(table: dict[str, Any]) -> list[str]:
    patterns = table.get("push")
    if not isinstance(patterns, list):
        patterns = [patterns]
    return [pattern for pattern in patterns if isinstance(pattern, str) and pattern]
