"""Decide whether the hooks' allows cover a whole call.

An allow skips the agent's own permission prompt. So a rule that allows `git status` must not approve
`git status && rm -r src`, and an allow counts only when the hooks together have allowed all that the call does.
"""

from hookline.base.lazy import lazy
from hookline.engine.hook import Hook
from hookline.engine.matcher import Match
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict

_is_neutral = lazy("hookline.engine.neutral", "is_neutral")  # few one-shot calls need it


class Allows:
    def __init__(self) -> None:
        self.verdict = SILENCE
        self._unconditional = SILENCE
        self._whole_call = False
        self._command_ids: set[int] = set()
        self._named_ids: set[int] = set()  # of the commands that a hook has checked itself, with their wrappers

    def approve(self, verdict: Verdict) -> None:
        """Add an allow that holds whatever the call does, as one from an imported hook did in its own agent."""
        self._unconditional = self._unconditional.merge(Verdict("allow", verdict.reason, verdict.by))

    def result(self, event: Event) -> Verdict:
        if self.cover(event):
            return self._unconditional.merge(self.verdict)
        return self._unconditional

    def add(self, hook: Hook, match: Match, verdict: Verdict, event: Event) -> None:
        if not match.sure:
            return
        matched_commands = bool(match.commands)
        if not (match.certain.sure or matched_commands):
            return
        match = match.certain
        self.verdict = self.verdict.merge(Verdict("allow", verdict.reason, verdict.by))
        if verdict.commands:
            self._named_ids.update(map(id, verdict.commands))
            return
        per_file = hook.matcher.per_file
        if per_file and not set(match.paths).issuperset(event.paths):
            return
        if not event.command or not (matched_commands or per_file or hook.matcher.per_url):
            self._whole_call = True
        elif not per_file or "command" in hook.matcher.keys:  # to name a file is not to allow any command on it
            self._command_ids.update(map(id, match.commands))

    def cover(self, event: Event) -> bool:
        if self.verdict is SILENCE or event.reading is None:
            return self._whole_call
        if event.reading.error or not event.commands:
            return False
        from hookline.shell import is_plain  # a one-shot call imports the shell reader only for a shell line

        unnamed = [command for command in event.commands if id(command) not in self._named_ids]
        if not all(map(is_plain, unnamed)):
            return False
        if self._whole_call:
            return True
        others = [command for command in unnamed if id(command) not in self._command_ids]
        return len(others) < len(event.commands) and all(_is_neutral(command, event) for command in others)

    def after_rewrite(self, hook: Hook, old_event: Event) -> "Allows":
        """The allows so far were for the old input. Only the hook that rewrites it can allow the new one."""
        kept = Allows()
        kept._unconditional = self._unconditional
        if hook.name in self.verdict.by and self.cover(old_event):
            kept.verdict = self.verdict
            kept._whole_call = True
        return kept
