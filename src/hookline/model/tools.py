"""The kinds of tool. Tools have Claude Code's names on every agent, because most existing hooks expect those."""

from hookline.base.quick_typing import Literal

ToolKind = Literal["shell", "read", "write", "search", "web", "agent", "mcp", "other"]

TOOL_KINDS: dict[ToolKind, tuple[str, ...]] = {
    "shell": ("Bash", "PowerShell"),
    "read": ("Read",),
    "write": ("Write", "Edit", "MultiEdit", "NotebookEdit"),
    "search": ("Grep", "Glob", "LS"),
    "web": ("WebFetch", "WebSearch"),
    "agent": ("Agent",),
    "mcp": (),  # every name that starts with MCP_PREFIX
    "other": (),
}
LISTING_TOOLS = ("Glob", "LS")  # they show the names of files, and never what is in them
UNKNOWN_KINDS = ("mcp", "other")  # only their arguments show what they do
MCP_PREFIX = "mcp__"

_KIND_BY_TOOL = {tool: kind for kind, tools in TOOL_KINDS.items() for tool in tools}


def kind_of(tool_name: str) -> ToolKind:
    if tool_name in _KIND_BY_TOOL:
        return _KIND_BY_TOOL[tool_name]
    if tool_name.startswith(MCP_PREFIX):
        return "mcp"
    return "other"


def mcp_name(server: str, tool: str) -> str:
    return f"{MCP_PREFIX}{server}__{tool}"


def is_kind(word: str) -> bool:
    """Whether a value of the match key `tool` is a kind. `write` and `WRITE` are; `Write` is the tool of that name."""
    return word.lower() in TOOL_KINDS and word not in _KIND_BY_TOOL
