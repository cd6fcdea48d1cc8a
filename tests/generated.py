"""The parts of docs/ that come from the code. scripts/generate writes them, and a test checks that it has been run."""

import json
import re
import tomllib
from pathlib import Path

from hookline import hosts
from hookline.config.schema import json_schema
from hookline.model.event import Event
from hookline.model.event_types import EVENTS
from hookline.packs.safety import RULES_FOLDER

DOCS = Path(__file__).parents[1] / "docs"


def yes_no(holds):
    return "yes" if holds else "no"


def markdown_table(head, rows):
    return "".join(f"| {' | '.join(each)} |\n" for each in [head, ["---"] * len(head), *rows])


def table(head, row):
    return markdown_table(head, [row(hosts.load(name)) for name in hosts.NAMES])


def agents_row(host):
    caps = " to ".join(f"{cap:,}" for cap in sorted(set(host.context_caps.values())))
    lacks = [f"`{name}`" for name in host.lacks if name in EVENTS]
    for gap in host.headless_gaps:
        lacks.append("a denied stop when headless" if gap == "post-response" else f"`{gap}` when headless")
    return [host.title, f"`{host.name}`", host.verified or "not run", f"`{host.settings.file}`", caps, ", ".join(lacks)]


def abilities_row(host):
    halts_at = {host.events[native] for native in host.halts_at}
    halts = yes_no("pre-tool" in halts_at)
    if "pre-tool" in halts_at and "post-tool" not in halts_at:
        halts = "before a tool"
    results = [native for native, name in host.events.items() if name == "post-tool"]
    mcp, other = (Event("post-tool", tool_name=name) for name in ("mcp__server__tool", "Bash"))
    replaces = "yes"
    if not host.replaces_output(results[0], other):
        replaces = "MCP tools" if host.replaces_output(results[0], mcp) else "no"
    elif not host.replaces_output(results[-1], other):
        replaces = "unless the tool failed"
    able = (host.asks, host.allows, host.rewrites, "pre-prompt" in host.also_rewrites)
    return [host.title, *map(yes_no, able), replaces, halts, yes_no(host.exports)]


def agents_table():
    abilities = ["Native ask", "Allow", "Rewrite", "Rewrite a prompt", "Replace output", "Halt", "Exports to its shell"]
    agents = table(["Agent", "Name", "Version", "Registered in", "Context cap", "Lacks"], agents_row)
    return f"{agents}\n{table(['Agent', *abilities], abilities_row)}"


def safety_files():
    return [tomllib.loads(file.read_text("utf-8")) for file in sorted(Path(RULES_FOLDER).glob("*.toml"))]


def safety_groups():
    return {name: group for tables in safety_files() for name, group in tables.get("group", {}).items()}


def safety_table():
    names = dict.fromkeys(rule["name"] for tables in safety_files() for rule in tables.get("rule", ()))
    rows = []
    for name, group in sorted(safety_groups().items()):
        rules = [f"`{rule.removeprefix(f'{name}.')}`" for rule in names if rule.startswith(f"{name}.")]
        cells = [f"`safety.{name}`", group["stops"], group["passes"], ", ".join(rules)]
        rows.append([cell.replace("|", "\\|") for cell in cells])
    return markdown_table(["Group", "Stops", "Lets through", "Its rules"], rows)


def with_table(page, text):
    return re.sub(r"(?s)(?<=<!-- table -->\n).*(?=<!-- end -->)", lambda _: text, page.read_text())


def files():
    agents, safety = DOCS / "agents.md", DOCS / "safety.md"
    return {
        DOCS / "config.schema.json": json.dumps(json_schema(), indent=2) + "\n",
        agents: with_table(agents, agents_table()),
        safety: with_table(safety, safety_table()),
    }


if __name__ == "__main__":
    for file, text in files().items():
        file.write_text(text)
