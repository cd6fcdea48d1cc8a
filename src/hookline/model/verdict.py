"""What a hook says about an event, and how two answers become one."""

from collections.abc import Iterable, Mapping

from hookline.base.quick_typing import Any, Literal, NamedTuple

Decision = Literal["", "allow", "ask", "deny"]

_STRENGTH: dict[Decision, int] = {"": 0, "allow": 1, "ask": 2, "deny": 3}


class Verdict(NamedTuple):
    """An answer. The empty one means no objection, which is not the same as `allow`."""

    decision: Decision = ""
    reason: str = ""
    by: tuple[str, ...] = ()
    """The hooks that took the decision."""
    context: tuple[str, ...] = ()
    """For the model."""
    warnings: tuple[str, ...] = ()
    """For the user."""
    input: Mapping[str, Any] | None = None
    """The tool's whole new input, or the new text. The engine makes it by applying the hooks' `input_changes`."""
    env: Mapping[str, str] | None = None
    input_changes: Mapping[str, Any] | None = None
    """The fields of the tool's input that a hook wants to change. A value of None removes the field."""
    halt: str = ""
    """Why the agent's run must end."""
    output: Any = None
    """The tool's new result. A hook may give text, which the engine puts into the shape of the old result."""
    native: Mapping[str, Any] | None = None
    """Keys from an imported hook's reply that only its own agent understands, in that agent's form."""
    commands: tuple[tuple[Any, ...], ...] = ()
    """The commands of a shell line that an allow is for. With none, it is for all that the hook has matched."""

    def merge(self, later: "Verdict") -> "Verdict":
        """Deny beats ask beats allow. Everything else adds up, and what is said twice is kept once."""
        if later is SILENCE:
            return self
        if self is SILENCE:
            return later
        decision = max(self.decision, later.decision, key=_STRENGTH.__getitem__)
        winners = [verdict for verdict in (self, later) if verdict.decision == decision]
        return Verdict(
            decision=decision,
            reason="\n\n".join(_unique(winner.reason for winner in winners if winner.reason)),
            by=_unique(name for winner in winners for name in winner.by),
            context=_unique(self.context + later.context),
            warnings=_unique(self.warnings + later.warnings),
            input=self.input if later.input is None else later.input,
            env=_combined(self.env, later.env),
            input_changes=_combined(self.input_changes, later.input_changes),
            halt=self.halt or later.halt,
            output=self.output if later.output is None else later.output,
            native=combined_replies(self.native, later.native),
            commands=tuple(command for winner in winners for command in winner.commands),
        )

    def undecided(self) -> "Verdict":
        """The same context, warnings and changes, without the decision."""
        return self._replace(decision="", reason="", by=(), commands=())


def _unique(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def _combined(first: Mapping[str, Any] | None, second: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    if first and second:
        return {**first, **second}
    return first or second or None


def combined_replies(first: Mapping[str, Any] | None, second: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """Objects under the same key are combined too. Of two other values, the second is kept."""
    if not (first and second):
        return first or second or None
    combined = {**first, **second}
    for key in first.keys() & second.keys():
        if isinstance(first[key], Mapping) and isinstance(second[key], Mapping):
            combined[key] = combined_replies(first[key], second[key]) or {}
    return combined


def merge_all(verdicts: Iterable[Verdict]) -> Verdict:
    merged = SILENCE
    for verdict in verdicts:
        merged = merged.merge(verdict)
    return merged


SILENCE = Verdict()


def deny(reason: str = "") -> Verdict:
    """Block the call or prompt. After a tool, tell the model to fix it; at a stop, to keep working."""
    return Verdict("deny", str(reason))


def ask(reason: str = "") -> Verdict:
    """Ask the user whether the tool call may run."""
    return Verdict("ask", str(reason))


def allow(reason: str = "", *, commands: Iterable[tuple[Any, ...]] | None = None) -> Verdict:
    """Skip the agent's own permission prompt, where the agent permits that.

    With `commands`, from `event.commands`, it allows only those. They need not be plain: the hook has checked them.
    """
    if commands is None:
        return Verdict("allow", str(reason))
    named = tuple(commands)
    return Verdict("allow", str(reason), commands=named) if named else SILENCE


def halt(reason: str = "") -> Verdict:
    """End the agent's run, and deny the call or prompt if there is one."""
    reason = str(reason) or "A hook stopped the agent."
    return Verdict("deny", reason, halt=reason)


def replace_output(text: str) -> Verdict:
    """After a tool, give the model this text in place of the tool's result."""
    return Verdict(output=str(text))


def context(text: str) -> Verdict:
    """Tell the model something."""
    if not text:
        return SILENCE
    return Verdict(context=(str(text),))


def warn(text: str) -> Verdict:
    """Tell the user something."""
    if not text:
        return SILENCE
    return Verdict(warnings=(str(text),))


def warn_user_and_model(text: str) -> Verdict:
    return Verdict(context=(text,), warnings=(text,))


def rewrite(changes: Mapping[str, Any] | None = None, /, **fields: Any) -> Verdict:
    """Change fields of the tool's input, as in `rewrite(command="ls -a")`. `None` removes a field.

    At pre-prompt the one field is `prompt`, and at pre-response it is `response`.
    """
    return Verdict(input_changes={**(changes or {}), **fields})


def export(**variables: str) -> Verdict:
    """At session start, set variables for the session's later hooks and, where it can be done, the agent's shell."""
    return Verdict(env={name: str(value) for name, value in variables.items()})
