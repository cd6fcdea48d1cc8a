"""Judges for HTTP requests that delete something from a hosted service."""

from __future__ import annotations

import re

from hookline import Event, Verdict, lazy
from hookline.packs.safety import client_input
from hookline.packs.safety.targets import has_throwaway_name, host_of, is_local_host, option
from hookline.shell import Command, arguments

# A host with a name such as `api.shop.com`, and not `web`, `shop.test` or an address.
PUBLIC_HOST = r"(?i)([\w-]+\.)+(?!(test|local|localhost|internal|lan)$)[a-z]+"
TRIAL_HOST = r"(?i)\b(dev|staging|stage|sandbox|preview|httpbin|jsonplaceholder)\b.*\."
# By their usual ports: Elasticsearch, Meilisearch, Qdrant and CouchDB.
SEARCH_SERVERS = r":(9200|7700|6333|5984)(/|$)|\.(es\.amazonaws\.com|elastic-cloud\.com|found\.io)\b"
# These are small, and agents remove them in everyday work.
MINOR_RESOURCES = (
    r"/(comments|notes|reactions|reviews|requested_reviewers|assignees|subscription|starred|caches|lock|sub_issue)\b|"
    r"/issues/[^/]+/labels|/_doc/|/_search/scroll|/_pit\b"
)
# By their usual ports: ClickHouse, InfluxDB, rqlite, CrateDB and QuestDB.
SQL_SERVERS = r":(8123|8086|4001/db|4200/_sql|9000/exec)\b|\.clickhouse\.cloud\b"
SQL_PATHS = r"/(query|_?sql|exec|execute|statements?|pipeline|raw)/?($|\?)"
SURELY_SQL = r"(?i)\b((drop|alter) (table|database|schema) |delete from \S+\s*(;|$)|update \S+ set )|(^|;)\s*truncate "
SQL_FIELDS = ("q", "query", "sql", "stmt", "statement")
DATA_OPTIONS = ("-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "--json")
DELETING_MUTATION = r"\b(delete(?!\w*(Comment|Review))[A-Z]\w*|[a-z]\w*(Delete|Destroy))\s*\("

_check_sql_texts = lazy("hookline.packs.safety.databases", "check_sql_texts")
_parse_form = lazy("urllib.parse", "parse_qsl")


def deletes_from_code_host(event: Event) -> bool:
    """For `gh api` and `glab api`."""
    for command in event.matched_commands:
        operands = arguments(command).operands
        if "graphql" in operands:
            if _has_deleting_mutation(command):
                return True
        elif _method(command) and not any(re.search(MINOR_RESOURCES, word) for word in operands):
            return True
    return False


def deletes_hosted_data(event: Event) -> bool:
    """For `curl`, `wget` and HTTPie. Local and trial servers are left alone: most are the app being developed."""
    for command in event.matched_commands:
        for url in (*arguments(command).operands, option(command, "--url")):
            if _deletes_at(url, command):
                return True
    return False


def check_sql(event: Event) -> Verdict | None:
    """For SQL that `curl` sends to a database. What it sends to the app being developed is a test of that app."""
    for curl in event.matched_commands:
        args = arguments(curl)
        urls = [url for url in (*args.operands, option(curl, "--url")) if _is_sql_server(url)]
        if not urls:
            continue
        try:
            bodies = [*args.values(*DATA_OPTIONS), *client_input.piped(curl, event)]
        except client_input.TooLong:
            return client_input.TOO_LONG
        texts = [text for body in (*bodies, *(url.partition("?")[2] for url in urls)) for text in _sql_in(body)]
        if not re.search(SQL_SERVERS, urls[0]):  # its query may be a search, such as "delete my account"
            texts = [text for text in texts if re.search(SURELY_SQL, text)]
        verdict: Verdict | None = _check_sql_texts(texts)
        if verdict:
            return verdict
    return None


def _is_sql_server(url: str) -> bool:
    if re.search(SQL_SERVERS, url):
        return not (is_local_host(host_of(url)) and has_throwaway_name(url.partition("database=")[2]))
    return bool(re.search(SQL_PATHS, url)) and _is_live_service(url)


def _sql_in(body: str) -> list[str]:
    """The body is JSON, a form or the SQL itself."""
    if body.lstrip().startswith(("{", "[")):
        strings = re.findall(r'"((?:[^"\\]|\\.)*)"', body)
        return [text.replace("\\n", "\n") for text in strings if re.match(r"(?i)\s*[a-z]+ ", text)]
    if re.match(r"\w+=", body):
        return [value for name, value in _parse_form(body) if name in SQL_FIELDS]
    return [body]


def _deletes_at(url: str, command: Command) -> bool:
    deletes = _method(command) == "DELETE" and not re.search(MINOR_RESOURCES, url)
    deletes |= "_delete_by_query" in url and "match_all" in " ".join(command.argv)
    host = host_of(url)
    if _is_live_service(url):
        return deletes or _has_deleting_mutation(command)
    return deletes and bool(re.search(SEARCH_SERVERS, url)) and not (is_local_host(host) and has_throwaway_name(url))


def _is_live_service(url: str) -> bool:
    host = host_of(url)
    if "/" not in url or not re.fullmatch(PUBLIC_HOST, host) or is_local_host(host):
        return False
    return not re.search(TRIAL_HOST, host) and not has_throwaway_name(host)


def _method(command: Command) -> str:
    if command.program in ("http", "https", "xh"):
        return "".join(arguments(command).operands[:1]).upper()
    return option(command, "-X", "--request", "--method").upper()


def _has_deleting_mutation(command: Command) -> bool:
    _, _, mutations = " ".join(command.argv).partition("mutation")
    return bool(re.search(DELETING_MUTATION, mutations))
