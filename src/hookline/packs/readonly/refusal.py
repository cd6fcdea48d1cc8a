"""How every check in this pack says no."""


class NotApproved(Exception):
    """The line is not known to only read. The message says why. The agent then asks the person, as it would have."""
