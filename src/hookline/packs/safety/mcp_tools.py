"""`safety.sql.mcp`: an MCP tool that drops a database, or that is given SQL which loses data.

Every call to an MCP tool loads this file, so the SQL reader is imported only for a call that has SQL.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hookline import Event, Verdict, ask, lazy

DROPPING_TOOLS = ("drop_database", "drop_collection", "drop_table", "delete_database", "database_delete")
# An argument with one of these names is SQL only in a tool for databases. Elsewhere it may be a search.
QUERY_KEYS = ("query", "queries", "statement", "statements", "command", "script", "migration")
DATABASE_WORDS = {"sql", "postgres", "pg_", "db", "database", "supabase", "neon", "snowflake", "bigquery", "redshift"}
DATABASE_WORDS |= {"clickhouse", "oracle", "athena", "turso", "planetscale", "prisma", "motherduck", "warehouse"}
RUNNING_TOOLS = ("query", "execute", "execute_query", "run_query", "write_query")
NON_RUNNING_WORDS = ("search", "docs", "explain", "lint", "format", "validate", "translate")

_check_texts = lazy("hookline.packs.safety.databases", "check_sql_texts")


def check(event: Event) -> Verdict | None:
    name = event.tool_name.lower().replace("-", "_")
    own_name = name.rpartition("__")[2]
    if own_name.endswith(DROPPING_TOOLS):
        return ask("This deletes a database or a table, which cannot be undone. Take a dump first.")
    if any(word in own_name for word in NON_RUNNING_WORDS):
        return None
    is_for_databases = own_name in RUNNING_TOOLS or any(word in name for word in DATABASE_WORDS)
    texts = list(_sql_texts(event.tool_input, is_for_databases))
    if not texts:
        return None
    verdict: Verdict | None = _check_texts(texts)
    return verdict


def _sql_texts(arguments: Mapping[str, object], is_for_databases: bool) -> Iterator[str]:
    pending: list[tuple[str, object]] = list(arguments.items())
    for key, value in pending:  # it grows as it is read
        if isinstance(value, Mapping):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, item) for item in value]
        elif isinstance(value, str) and ("sql" in key.lower() or (is_for_databases and key.lower() in QUERY_KEYS)):
            yield value
