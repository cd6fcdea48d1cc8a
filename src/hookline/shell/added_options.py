"""A config's `[options]`: rows that it adds to the tables in `options`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from hookline.shell import options


@contextmanager
def added_options(rows: Mapping[str, Mapping[str, Sequence[str]]]) -> Iterator[None]:
    """The rows hold only inside the block, so that one config cannot change what the hooks of another one match."""
    tables: list[dict[str, Any]] = [options.VALUE_OPTIONS, options.SWITCHES, options.FOLDER_OPTIONS]
    originals = [dict(table) for table in tables]
    try:
        for name, row in rows.items():
            _add(name, row)
        yield
    finally:
        for table, original in zip(tables, originals, strict=True):
            table.clear()
            table.update(original)


def _add(name: str, row: Mapping[str, Sequence[str]]) -> None:
    program, *subcommand = name.split()
    program = options.ALIASES.get(program, program)
    chdir = row.get("chdir", ())
    _add_words(options.VALUE_OPTIONS, " ".join([program, *subcommand]), [*row.get("values", ()), *chdir])
    _add_words(options.SWITCHES, program, row.get("switches", ()))
    if chdir:
        written = name.split()[0]
        options.FOLDER_OPTIONS[written] = (*options.FOLDER_OPTIONS.get(written, ()), *chdir)


def _add_words(table: dict[str, str], key: str, words: Sequence[str]) -> None:
    table[key] = " ".join([table.get(key, ""), *words])
