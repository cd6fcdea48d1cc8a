"""What a hook says about an event, and how two answers become one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

_STRENGTH = {"": 0, "allow": 1, "ask": 2, "deny": 3}


class Verdict(NamedTuple):
    """An answer. The empty one means no objection, which is not the same as `allow`."""

    decision: str = ""  # "deny", "ask", "allow" or nothing
    reason: str = ""
    by: tuple[str, ...] = ()  # the hooks that took the decision
    context: tuple[str, ...] = ()  # for the model
    warnings: tuple[str, ...] = ()  # for the user
    input: Mapping[str, Any] | None = None  # from a hook, the fields to change; from the engine, the whole new input
    env: Mapping[str, str] | None = None

    def merge(self, later: "Verdict") -> "Verdict":
        """Deny beats ask beats allow. Everything else adds up, and what is said twice is kept once."""
        if self is SILENCE or later is SILENCE:
            return later if self is SILENCE else self
        decision = max(self.decision, later.decision, key=_STRENGTH.__getitem__)
        winners = [each for each in (self, later) if each.decision == decision]
        return Verdict(
            decision,
            "\n\n".join(dict.fromkeys(each.reason for each in winners if each.reason)),
            tuple(dict.fromkeys(name for each in winners for name in each.by)),
            tuple(dict.fromkeys(self.context + later.context)),
            tuple(dict.fromkeys(self.warnings + later.warnings)),
            {**(self.input or {}), **(later.input or {})} or None,
            {**(self.env or {}), **(later.env or {})} or None,
        )

    def undecided(self) -> "Verdict":
        return self._replace(decision="", reason="", by=())


SILENCE = Verdict()


def deny(reason: str = "") -> Verdict:
    """Block the call or prompt. After a tool, tell the model to fix it; at a stop, to keep working."""
    return Verdict("deny", str(reason))


def ask(reason: str = "") -> Verdict:
    """Put the tool call to the user."""
    return Verdict("ask", str(reason))


def allow(reason: str = "") -> Verdict:
    """Skip the agent's own permission prompt, where the agent permits that."""
    return Verdict("allow", str(reason))


def context(text: str) -> Verdict:
    """Tell the model something."""
    return Verdict(context=(str(text),)) if text else SILENCE


def warn(text: str) -> Verdict:
    """Tell the user something."""
    return Verdict(warnings=(str(text),)) if text else SILENCE


def rewrite(changes: Mapping[str, Any] | None = None, /, **fields: Any) -> Verdict:
    """Change fields of the tool's input, as in `rewrite(command="ls -a")`. `None` removes a field."""
    return Verdict(input={**(changes or {}), **fields})


def export(**variables: str) -> Verdict:
    """At session start, set variables for the session's later hooks and, where it can be done, the agent's shell."""
    return Verdict(env={name: str(value) for name, value in variables.items()})
