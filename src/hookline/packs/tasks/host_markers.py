"""Resolve the parts of a workflow that are for some agents only, such as `[Cursor, Codex]` to `[/Cursor, Codex]`."""

from __future__ import annotations

import re

# A marker line, the lines that are not markers, and a closing line.
_MARKED_TEXT = (
    r"(?m)^\[(?P<names>[A-Za-z][^][\n]*)\][ \t]*\n(?P<text>(?:(?!\[[^][\n]*\][ \t]*$).*\n)*)\[/[^][\n]*\][ \t]*$"
)
# What markers call each agent, in lower case and without spaces or hyphens. Trellis does not know Qwen Code, whose
# sub-agents fetch their context as Trellis expects of Gemini CLI's.
_NAMES = {
    "claude": {"claude", "claudecode"},
    "codebuddy": {"codebuddy"},
    "codex": {"codex"},
    "copilot": {"copilot", "githubcopilot"},
    "cursor": {"cursor"},
    "droid": {"droid"},
    "gemini": {"gemini", "geminicli"},
    "kilo": {"kilo"},
    "opencode": {"opencode"},
    "pi": {"pi"},
    "qwen": {"qwen", "qwencode", "gemini"},
    "vscode": {"copilot", "githubcopilot"},
}
_OTHER_NAMES = {
    "antigravity", "codexinline", "codexsubagent", "deepseekharness", "devin", "grok",
    "kimicode", "kiro", "ohmypi", "qoder", "reasonix", "snow", "trae", "windsurf", "zcode",
}  # fmt: skip


def resolve(text: str, host: str, is_inline: bool) -> str:
    """The text that is for this agent, without the markers. Brackets that name no agent are ordinary text."""
    mode = "inline" if is_inline else "subagent"
    own_names = {*_NAMES.get(host, _NAMES["claude"]), f"{host}{mode}"}
    all_names = _OTHER_NAMES.union(*_NAMES.values())

    def keep_or_drop(match: re.Match[str]) -> str:
        names = set(re.sub(r"[\s_-]", "", match["names"].lower()).split(","))
        if names & own_names:
            return match["text"].rstrip("\n")
        if names & all_names:
            return ""
        return match[0]

    return re.sub(r"\n{3,}", "\n\n", re.sub(_MARKED_TEXT, keep_or_drop, text)).strip()
