"""Judges for SQL clients and migration tools.

A database on this machine is not throwaway for that reason alone: it may hold data that was entered by hand, and
`localhost` may be a tunnel to production. It must also have a name such as `shop_test`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hookline import Event, Verdict, ask
from hookline.packs.safety import client_input, operations, places, sql, targets
from hookline.packs.safety.targets import has_throwaway_name, option
from hookline.shell import Command, Unknown, arguments, join_path

SQL_ADVICE = "Take a dump first, or limit it to the rows that you mean."
FILE_CLIENTS = ("sqlite3", "sqlite", "litecli", "duckdb")
POSTGRES_CLIENTS = ("psql", "pgcli", "dropdb", "dropuser", "pg_restore")
MYSQL_CLIENTS = ("mysql", "mariadb", "mycli", "mysqladmin", "mariadb-admin")
SERVER_CLIENTS = (*POSTGRES_CLIENTS, *MYSQL_CLIENTS, "mongosh", "mongo")
DATABASE_OPTIONS = ("-d", "--dbname", "-D", "--database")
HOST_OPTIONS = ("-h", "--host")
OTHER_VALUE_OPTIONS = (
    "-U",
    "-u",
    "-P",
    "-c",
    "-v",
    "--username",
    "--user",
    "--port",
    "--command",
    "--execute",
    "--eval",
)
BUILT_STATEMENT = r"(?i)'((?:drop|truncate|delete from) [^']*)'"
# With these, a file says where the server is.
INDIRECT_OPTIONS = ("--defaults-file", "--defaults-extra-file", "--login-path")
# The variable that chooses the environment, for the tools whose test environment has a database of its own.
ENVIRONMENT_VARIABLES = {
    **dict.fromkeys(("rails", "rake"), "RAILS_ENV"),
    **dict.fromkeys(("php", "artisan", "sail", "console", "symfony"), "APP_ENV"),
    **dict.fromkeys(("knex", "sequelize", "sequelize-cli"), "NODE_ENV"),
    "mix": "MIX_ENV",
}


def check_sql(event: Event) -> Verdict | None:
    for command in event.matched_commands:
        if operations.is_rehearsal(command):
            continue
        try:
            texts = list(client_input.texts(command, event))
        except client_input.TooLong:
            if is_throwaway(command, event):
                continue
            return client_input.TOO_LONG
        for text in *texts, *_generated(texts, command):
            for loss in sql.losses(text):
                if not _is_harmless(loss, texts, command, event):
                    return _ask_about(loss)
    return None


def _generated(texts: list[str], client: Command) -> list[str]:
    """The statements that a query builds, if its result is run: `psql -c "select 'drop table ' || …" | psql`."""
    queries = [text for text in texts if "\\gexec" in text]
    queries += [word for feeder in client.fed_by if feeder.program == client.program for word in feeder.argv]
    return [f"{start} x" for query in queries for start in re.findall(BUILT_STATEMENT, query)]


def check_sql_texts(texts: list[str]) -> Verdict | None:
    """For a tool whose database is not known."""
    for text in texts:
        for loss in sql.losses(text):
            return _ask_about(loss)
    return None


def _ask_about(loss: sql.Loss) -> Verdict:
    return ask(f"This runs {loss.what}, which cannot be undone. {SQL_ADVICE}")


def _is_harmless(loss: sql.Loss, texts: list[str], command: Command, event: Event) -> bool:
    if loss.database:
        return command.program in SERVER_CLIENTS and _is_local_server(command) and has_throwaway_name(loss.database)
    if any(re.search(sql.SWITCHES_DATABASE, text) for text in texts):
        return False
    return is_throwaway(command, event)


def reaches_kept_data(event: Event) -> bool:
    return any(not is_throwaway(command, event) for command in operations.effective_commands(event))


def loads_replacing_dump(event: Event) -> bool:
    """For a line such as `mysqldump shop | mysql -h db shop`."""
    loading = [command for command in event.matched_commands if any(map(_dumps_with_drops, command.fed_by))]
    return any(not is_throwaway(command, event) for command in loading)


def _dumps_with_drops(command: Command) -> bool:
    if command.program in ("mysqldump", "mariadb-dump"):
        return not arguments(command).has("--skip-add-drop-table", "--no-create-info", "--compact")
    return command.program in ("pg_dump", "pg_dumpall") and arguments(command).has("-c", "--clean")


def is_throwaway(command: Command, event: Event) -> bool:
    """Whether the database that the command works on is one that nobody would miss."""
    if command.program in FILE_CLIENTS:
        names = arguments(command, ("-cmd", "-init", "-c", "-s", "-separator", "-nullvalue")).operands
        return not names or _is_throwaway_file(names[0], command, event)
    if command.program in SERVER_CLIENTS:
        return _is_local_server(command) and has_throwaway_name(_database_name(command))
    if not _runs_on_this_machine(command):
        return False
    url = option(command, "--url", "--db-url", "--database-url") or dict(command.env).get("DATABASE_URL")
    if url:
        return _is_throwaway_url(url, command, event)
    return _is_test_environment(command) or targets.is_throwaway(command, event)


def _is_throwaway_file(name: str, command: Command, event: Event) -> bool:
    if name in ("", ":memory:") or name.startswith("file::memory:"):
        return True
    if isinstance(name, Unknown):
        return places.names_temp_folder(name, command, event)
    if command.elsewhere or not command.cwd:
        return False
    path = places.resolved(join_path(command.cwd, name.removeprefix("file:")))
    return has_throwaway_name(os.path.basename(path)) or places.is_temporary(path, event)


def _is_throwaway_url(url: str, command: Command, event: Event) -> bool:
    if url.startswith(("file:", "sqlite:")):
        return _is_throwaway_file(re.sub("^sqlite:(///?)?", "", url, count=1), command, event)
    return targets.is_local_host(targets.host_of(url)) and has_throwaway_name(_name_in(url))


def _is_test_environment(command: Command) -> bool:
    variable = ENVIRONMENT_VARIABLES.get(command.program)
    if not variable:
        return False
    assigned = dict(command.env) | {word.partition("=")[0]: word.partition("=")[2] for word in command.argv}
    return (option(command, "--env") or assigned.get(variable)) in ("test", "testing")


def _runs_on_this_machine(command: Command) -> bool:
    """A container on this machine counts."""
    if not command.elsewhere:
        return True
    runners = {words[0] for words in command.via if words}
    return runners.isdisjoint(("ssh", "kubectl", "oc", "heroku", "vagrant"))


def _is_local_server(command: Command) -> bool:
    if not _runs_on_this_machine(command) or arguments(command).has(*INDIRECT_OPTIONS):
        return False
    return all(host.startswith("/") or targets.is_local_host(host) for host in _hosts(command))


def _hosts(command: Command) -> Iterator[str]:
    """Every host that the client may connect to. There is none for the default, which is this machine."""
    connection = _connection(command)
    named = re.findall(r"\b(?:host|hostaddr|service)=([^\s&]+)", connection)
    if "://" in connection or (command.program.startswith("mongo") and "/" in connection):
        named.append(targets.host_of(connection))
    elif isinstance(connection, Unknown):
        named.append(connection)
    named.append(option(_without_password(command), *HOST_OPTIONS))
    if not any(named):
        names = ("PGHOST", "PGSERVICE") if command.program in POSTGRES_CLIENTS else ("MYSQL_HOST",)
        named = [targets.variable(name, command) for name in names]
    return filter(None, named)


def _connection(command: Command) -> str:
    """The argument that names the database. It may be a URL, or a list of settings."""
    values = [*DATABASE_OPTIONS, *HOST_OPTIONS, *OTHER_VALUE_OPTIONS]
    if command.program == "psql":
        values += ["-p", "-f", "-o", "--file"]
    elif command.program in POSTGRES_CLIENTS:
        values = [*(each for each in values if each != "-c"), "-p"]
    else:
        values += ["-e"]
    args = arguments(_without_password(command), values)
    operands = [word for word in args.operands if word != "drop"]  # as in `mysqladmin drop NAME`
    return next(iter([*args.values(*DATABASE_OPTIONS), *operands]), "")


def _without_password(command: Command) -> Command:
    """MySQL's password is joined to `-p`, and its letters must not be read as options."""
    if command.program not in MYSQL_CLIENTS:
        return command
    return command._replace(argv=tuple(word for word in command.argv if not word.startswith("-p")))


def _database_name(command: Command) -> str:
    connection = _connection(command) or dict(command.env).get("PGDATABASE", "")
    setting = re.search(r"\bdbname=(\S+)", connection)
    if setting:
        return setting[1]
    return _name_in(connection)


def _name_in(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2]
