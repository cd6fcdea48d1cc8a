"""The match key `path`, and the index that finds the hooks whose globs could match a call."""

from collections.abc import Mapping
from functools import cached_property

from hookline.base.fit import Fit
from hookline.base.globs import Globs
from hookline.engine.conditions import Condition, Target
from hookline.model.event import Event


class PathCondition(Condition):
    per_command = True
    per_file = True

    @cached_property
    def globs(self) -> Globs:
        return Globs(self.values)

    def fit(self, event: Event, target: Target) -> Fit:
        if not target.path:
            return Fit.NO
        roots = {event.project_dir, event.work_dir}
        spellings = event.spellings.get(target.path, (target.path,))
        if any(self.globs.match(path, root) for path in spellings for root in roots):
            return Fit.YES
        return Fit.NO


class PathIndex:
    """`conditions` are those of the hooks that have `path`, by each hook's position."""

    def __init__(self, conditions: Mapping[int, PathCondition]) -> None:
        # Each piece of text without which a hook cannot match, with that hook's position.
        self._clues = [(text, position) for position, path in conditions.items() for text in path.globs.clues()]

    def candidates(self, event: Event) -> list[int]:
        all_paths = "\n".join(path for spellings in event.spellings.values() for path in spellings).lower()
        return [position for text, position in self._clues if text in all_paths]
