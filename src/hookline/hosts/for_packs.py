"""What a pack may know about the agents."""

from collections.abc import Callable
from typing import NamedTuple

from hookline.hosts import NAMES, load


class Agent(NamedTuple):
    name: str
    title: str
    session_variable: str  # has the session's id in the agent's shell; empty if there is none
    context_cap: int  # at session start
    subagent_cap: int | None  # None where a sub-agent's context goes into its prompt, which has no cap
    names_subagents: bool  # a sub-agent's tool calls carry its id
    exports: bool  # what a session-start hook exports reaches the agent's shell
    size: Callable[[str], int]  # how it measures a text against its caps

    @property
    def settings_files(self) -> tuple[str, ...]:
        """The files and folders that can add hooks or switch them off: absolute, or relative to a project or to ~."""
        return load(self.name).settings.all_files()


def agent(name: str) -> Agent:
    host = load(name)
    caps = {host.events[native]: cap for native, cap in host.context_caps.items()}
    return Agent(
        name=name,
        title=host.title,
        session_variable=host.session_variable,
        context_cap=caps["session-start"],
        subagent_cap=None if host.rewrites else min(host.context_caps.values()),
        names_subagents=host.names_subagents,
        exports=host.exports,
        size=host.size,
    )


def agents() -> list[Agent]:
    return list(map(agent, NAMES))
