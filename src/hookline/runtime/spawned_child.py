"""Where the child that spawning.py starts begins. It finds its work in the call's record."""

import _pickle  # what `pickle` uses, without the rest of that module
import os
import sys

from hookline.runtime.call_record import CallRecord


def main() -> None:
    record = CallRecord(name=sys.argv.pop())
    record.recall()
    _pickle.loads(record.load("work"))(record)
    sys.stdout.flush()
    os._exit(0)
