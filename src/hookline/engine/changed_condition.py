"""The match key `changed`."""

from functools import cached_property

from hookline.base.fit import Fit
from hookline.base.globs import Globs
from hookline.engine.conditions import Condition, Target, yes_if
from hookline.engine.path_condition import project_roots
from hookline.model.event import Event


class ChangedCondition(Condition):
    """The matcher makes a target of each file that has changed."""

    @cached_property
    def globs(self) -> Globs:
        return Globs(self.values)

    def fit(self, event: Event, target: Target) -> Fit:
        return yes_if(bool(target.path) and self.globs.match(target.path, *project_roots(event)))
