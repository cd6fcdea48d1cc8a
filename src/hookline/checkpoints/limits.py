"""How much is saved, and for how long. These are also the options of the undo pack."""

from typing import NamedTuple

MB = 1 << 20


class Limits(NamedTuple):
    max_file_mb: float = 20
    max_store_mb: float = 1000
    keep_days: float = 14

    @property
    def file_bytes(self) -> int:
        return min(int(self.max_file_mb * MB), self.save_bytes)

    @property
    def save_bytes(self) -> int:
        """One save must not push all the others out."""
        return self.store_bytes // 4

    @property
    def store_bytes(self) -> int:
        return int(self.max_store_mb * MB)
