"""Find the statements in SQL text that lose data. Strings, comments and quoted names are never taken for keywords."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hookline import lazy

MAX_TOKENIZED = 300_000  # characters; the tokenizer takes about a second for this many
VERBS = r"(?i)(?<![a-z_])(drop|truncate|delete|update|or\s+replace|overwrite)\b"
LOSS_IN_LONG_TEXT = (
    r"(?im)(^|;)[ \t]*(drop|truncate|delete|update|create\s+or\s+replace\s+table|insert\s+overwrite)\s|"
    r"\bdrop\s+column\b"
)
# Other databases than the one that the client was started on.
SWITCHES_DATABASE = r"(?i)(\b(use|attach|connect)|\\[cru]|\.open)\s"
OTHER_DATABASE = "?"

# The verbs in a statement that starts with one of these are not carried out.
DESCRIBING_STATEMENTS = {"CREATE", "GRANT", "REVOKE", "COMMENT", "MERGE", "SHOW", "HELP", "\\H", "\\HELP", "\\ECHO"}
# After one of these, a verb is a name or a part of another clause, as in `ON DELETE CASCADE`.
NOT_BEFORE_A_VERB = {"ON", "FOR", "DO", "KEY", "OR", "AND", "BEFORE", "AFTER", "OF", "SELECT", "BY", "WHERE", ",", "."}
# These hold no data, so dropping one is harmless if the same text creates it again.
DEFINITIONS = {"INDEX", "VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "POLICY", "RULE"}
# `ALTER TABLE … DROP` loses no data when one of these follows.
HARMLESS_IN_ALTER = {"CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "IDENTITY"}
FILLERS = {"IF", "NOT", "EXISTS", "OR", "REPLACE", "UNIQUE", "CONCURRENTLY", "ONLY", "MATERIALIZED"}
ALWAYS_TRUE = r"(\( )?(TRUE|1|(\w+) = \3|1 > 0|ID IS NOT NULL)( \))?"
# The string after these is run as SQL.
RUNS_STRING = r"(^| )(EXECUTE( IMMEDIATE| FORMAT \()?|EXEC \(|SP_EXECUTESQL)( N)?$"
OWN_SCHEMAS = ("PUBLIC", "MAIN", "DBO", "TEMP")

_tokenize = lazy("sqlparse.lexer", "tokenize")


class Loss(NamedTuple):
    what: str
    """For a message, such as `DROP TABLE`."""
    database: str = ""
    """The database that it names, or `OTHER_DATABASE`. It is empty for the one that the client was started on."""


def losses(text: str) -> Iterator[Loss]:
    if not re.search(VERBS, text):
        return
    if len(text) > MAX_TOKENIZED:
        if re.search(LOSS_IN_LONG_TEXT, text):
            yield Loss("a long script with DROP, TRUNCATE, DELETE or UPDATE")
        return
    yield from _losses_in(_statements(text))
    if "\\'" in text:  # in standard SQL, the backslash does not keep the quote from ending the string
        yield from _losses_in(_statements(text.replace("\\'", "/'")))


def _statements(text: str) -> list[list[str]]:
    """Each statement, as its words in upper case. A quoted name keeps its quotes, and every string is `'`."""
    statements: list[list[str]] = [[]]
    in_client_command = False  # such as psql's `\\set x 1` or SQLite's `.mode csv`, which ends with its line
    for kind, value in _tokenize(text):
        words = statements[-1]
        if value == ";" or value.upper() == "GO" or (in_client_command and value in ("\n", "\r\n")):
            statements.append([])
            in_client_command = False
        elif value.startswith("/*!"):  # MySQL runs what is in such a comment
            statements[-1:-1] = _statements(value[3:-2].lstrip("0123456789"))
        elif value.startswith("$") and kind[-1] == "Literal" and words[:1] == ["DO"]:
            statements[-1:-1] = _statements(value.split("$", 2)[2].rsplit("$", 2)[0])
        elif value.startswith("'") and words[:1] != ["CREATE"] and re.search(RUNS_STRING, " ".join(words[-4:])):
            statements[-1:-1] = _statements(value.strip("'") + " x")  # a name may be joined to it
        elif value.startswith("'") or kind[-1] == "Literal":
            words.append("'")
        elif kind[0] != "Comment":
            in_client_command |= not words and value.startswith(("\\", "."))
            words += value.upper().split()
    return [words for words in statements if words]


def _losses_in(statements: list[list[str]]) -> Iterator[Loss]:
    plain = [[word for word in words if word not in FILLERS] for words in statements]
    all_created = {_created(words) for words in plain}
    new_tables: set[str] = set()  # the text itself made these, so they hold nothing that was there before
    rolled_back = _is_rolled_back(statements)
    for words, plain_words in zip(statements, plain, strict=True):
        yield from _replacement(words, new_tables)
        kind, name = _created(plain_words)
        if kind == "TABLE" and "EXISTS" not in words:
            new_tables.add(name)
        for position, end in pairwise([*_verb_positions(words), len(words)]):
            verb = words[position]
            rest = [word for word in words[position + 1 : end] if word not in FILLERS]
            kind, name = _object(rest)
            if (name in new_tables and "," not in rest[:3]) or (kind in DEFINITIONS and (kind, name) in all_created):
                continue
            if not (rolled_back and verb in ("DELETE", "UPDATE")):
                yield from _loss(verb, rest, is_in_alter=words[0] == "ALTER", is_first=position == 0)


def _replacement(words: list[str], new_tables: set[str]) -> Iterator[Loss]:
    """These drop or empty what is there without saying `DROP`. A view or a function holds no data."""
    if words[:3] == ["CREATE", "OR", "REPLACE"]:
        rest = [word for word in words[3:] if word != "TRANSIENT"]
        kind, name = _object(rest)
        if kind == "DATABASE":
            yield Loss("CREATE OR REPLACE DATABASE", name)
        elif kind in ("TABLE", "SCHEMA") and name not in new_tables:
            yield Loss(f"CREATE OR REPLACE {kind}", _database_of(rest))
    elif words[:2] == ["INSERT", "OVERWRITE"]:
        rest = [word for word in words[2:] if word != "INTO"]
        if _object(rest)[1] not in new_tables:
            yield Loss("INSERT OVERWRITE", _database_of(rest))


def _database_of(words: list[str]) -> str:
    """`OTHER_DATABASE` for `TABLE shop.orders`, and nothing for `TABLE orders`."""
    if "." in words[1:3] and not set(OWN_SCHEMAS).intersection(words[:2]):
        return OTHER_DATABASE
    return ""


def _created(words: list[str]) -> tuple[str, str]:
    if words[:1] != ["CREATE"]:
        return "", ""
    return _object([word for word in words[1:4] if word not in ("TEMP", "TEMPORARY")])


def _object(words: list[str]) -> tuple[str, str]:
    """The kind and the name in `TABLE x`, `FROM x` or `x`."""
    first, second = [*words, "", ""][:2]
    if first in ("TABLE", "FROM", "DATABASE", "SCHEMA", "KEYSPACE", *DEFINITIONS):
        kind, name = first, second
    else:
        kind, name = "", first
    if name in OWN_SCHEMAS and words[2:3] == ["."]:
        name = "".join(words[3:4])
    return kind, name.strip('"`[]')


def _is_rolled_back(statements: list[list[str]]) -> bool:
    starts = [words[0] for words in statements]
    return starts[:1] in (["BEGIN"], ["START"]) and statements[-1] == ["ROLLBACK"] and "COMMIT" not in starts


def _verb_positions(words: list[str]) -> Iterator[int]:
    """A verb need not come first: it may follow `WITH`, or a statement that has no semicolon, as in SQL Server."""
    if words[0] in DESCRIBING_STATEMENTS or (words[0] == "EXPLAIN" and "ANALYZE" not in words):
        return
    for position, word in enumerate(words[:-1]):
        if word not in ("DROP", "TRUNCATE", "DELETE", "UPDATE") or words[position + 1] in ("(", ",", "=", "."):
            continue
        if position == 0 or words[position - 1] not in NOT_BEFORE_A_VERB or (words[0], word) == ("ALTER", "DROP"):
            yield position


def _loss(verb: str, rest: list[str], is_in_alter: bool, is_first: bool) -> Iterator[Loss]:
    kind, name = _object(rest)
    database = _database_of(rest)
    if verb == "TRUNCATE":
        yield Loss("TRUNCATE", database)
    elif verb != "DROP":
        if (verb == "DELETE" or "SET" in rest or is_in_alter) and not _has_condition(rest):
            yield Loss(f"{verb} with no WHERE that limits it", database)
    elif is_in_alter:
        if HARMLESS_IN_ALTER.isdisjoint(rest[:1]) and rest[:1] != ["NULL"]:
            yield Loss("ALTER … DROP")
    elif kind in ("DATABASE", "KEYSPACE"):
        yield Loss(f"DROP {kind}", name or OTHER_DATABASE)
    elif rest and rest[0] not in ("TEMP", "TEMPORARY", "PREPARE") and (kind or is_first):
        yield Loss(f"DROP {kind}".strip(), database)


def _has_condition(words: list[str]) -> bool:
    """Whether the statement has a WHERE of its own, and one that is not plainly true of every row."""
    depth = 0
    for position, word in enumerate(words):
        if word == "(":
            depth += 1
        elif word == ")":
            depth -= 1
        if depth < 0 or (depth == 0 and word in ("SELECT", "INSERT")):  # another statement starts
            break
        if depth == 0 and word == "WHERE":
            return not re.fullmatch(ALWAYS_TRUE, " ".join(words[position + 1 :]))
    return False
