"""A rule's `redact`: hide what its regular expressions match in a tool's result."""

import re

from hookline.model import tool_results
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict

MASK = "[redacted]"


def redact(patterns: tuple[str, ...], event: Event) -> Verdict:
    def masked(text: str) -> str:
        for pattern in patterns:
            text = re.sub(pattern, _mask, text, flags=re.MULTILINE)
        return text

    result = event.error if event.tool_response is None else event.tool_response
    redacted = tool_results.with_each_text(result, masked)
    if redacted == result:
        return SILENCE
    return Verdict(output=redacted)


def _mask(found: re.Match[str]) -> str:
    """A pattern such as `x*` also matches where there is nothing to hide."""
    if not found[0]:
        return ""
    return MASK
