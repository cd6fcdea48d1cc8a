"""The `[packs.tasks]` table of .hookline/config.toml."""

import re
from typing import TypedDict

from hookline import HooklineError


class Options(TypedDict, total=False):
    agents: dict[str, str]  # from a sub-agent type, or a glob of types, to the name of its manifest


def roles_by_agent_type(options: Options) -> dict[str, str]:
    """The `agents` table, validated. A role is a manifest's name without `.jsonl`. An empty role gets no context."""
    roles = {}
    for agent_type, manifest_name in options.get("agents", {}).items():
        role = manifest_name.removesuffix(".jsonl")
        if not re.fullmatch(r"[\w.-]*", role):
            raise HooklineError(
                f'.hookline/config.toml: [packs.tasks]: agents.{agent_type} is "{role}". '
                'Give the name of a manifest in the task\'s folder, such as "check".'
            )
        roles[agent_type] = role
    return roles
