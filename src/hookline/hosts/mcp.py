"""Give a call to an MCP server Claude Code's name for it, `mcp__SERVER__TOOL`, where the agent's name is ambiguous."""

import os
import re
from collections.abc import Iterable

from hookline.hosts import settings_file
from hookline.hosts.base import Incoming, dig
from hookline.model.tools import mcp_name


def servers_in(files: Iterable[str], *keys: str) -> list[str]:
    """The names of the servers that these settings files have under any of the keys."""
    servers: list[str] = []
    for file in files:
        settings = settings_file.read(file)
        for key in keys:
            table = dig(settings, key)
            if isinstance(table, dict):
                servers += table
    return list(dict.fromkeys(servers))


def project_files(incoming: Incoming, *names: str) -> list[str]:
    """Each name in the project's folder, and in each folder from the agent's upwards."""
    cwd = incoming.text("cwd") or incoming.project_dir
    folders = dict.fromkeys([incoming.project_dir, *settings_file.upwards(cwd)])
    return [os.path.join(folder, name) for folder in folders for name in names]


def by_prefix(name: str, separator: str, servers: Iterable[str], replaced: str = r"[^\w-]") -> list[str]:
    """For a name that starts with one of the servers, in which the agent has put _ for the `replaced` characters."""
    for server in sorted(servers, key=len, reverse=True):
        prefix = re.sub(replaced, "_", server) + separator
        if name.startswith(prefix):
            return [mcp_name(re.sub(r"[^\w-]", "_", server), name.removeprefix(prefix))]
    return []


def every_split(name: str, separator: str) -> list[str]:
    """For a server that is in no known file. The call is judged under each name that it could have."""
    parts = name.split(separator)
    return [mcp_name(separator.join(parts[:end]), separator.join(parts[end:])) for end in range(1, len(parts))]
