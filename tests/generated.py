"""The parts of docs/ that come from the code. scripts/generate writes them, and a test checks that it has been run."""

import json
import re
from pathlib import Path

from hookline import hosts
from hookline.config.schema import json_schema

DOCS = Path(__file__).parents[1] / "docs"


def agents_table():
    def row(host):
        caps = " to ".join(f"{cap:,}" for cap in sorted(set(host.context_caps.values())))
        gaps = {"session-end": "`session-end` when headless", "post-response": "a denied stop when headless"}
        lacks = [gaps[gap] for gap in host.headless_gaps]
        if "notification" in host.lacks:
            lacks.append("`notification`")
        able = ("yes" if each else "no" for each in (host.asks, host.allows, host.rewrites, host.exports))
        return [host.title, host.verified or "not run", f"`{host.settings.file}`", *able, caps, ", ".join(lacks)]

    head = ["Agent", "Version", "Registered in", "Native ask", "Allow", "Rewrite", "Exports to its shell"]
    head += ["Context cap", "Lacks"]
    rows = [head, ["---"] * len(head), *(row(hosts.load(name)) for name in hosts.NAMES)]
    return "".join(f"| {' | '.join(each)} |\n" for each in rows)


def files():
    agents = DOCS / "agents.md"
    return {
        DOCS / "config.schema.json": json.dumps(json_schema(), indent=2) + "\n",
        agents: re.sub(r"(?s)(?<=<!-- table -->\n).*(?=<!-- end -->)", agents_table(), agents.read_text()),
    }


if __name__ == "__main__":
    for file, text in files().items():
        file.write_text(text)
