"""The answer to "does this match?", where part of what is matched may be unknown."""

from enum import IntEnum


class Fit(IntEnum):
    """The members are ordered, so `min` combines conditions that must all hold and `max` combines alternatives."""

    NO = 0
    MAYBE = 1
    """It depends on something that cannot be known until the command runs."""
    YES = 2
