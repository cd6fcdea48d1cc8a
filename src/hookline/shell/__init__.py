"""What a shell line would execute. Nothing here runs anything, or knows about hooks."""

from hookline.base.fit import Fit

from .fetchers import saves
from .git import Checkout, checkout, is_plain
from .model import Command, Inside, Reading, Redirect, TooDeep, Unknown
from .options import Arguments, arguments, workdir
from .paths import Files, emptied, files
from .pattern import Pattern
from .reader import read

__all__ = [
    "Arguments",
    "Checkout",
    "Command",
    "Files",
    "Fit",
    "Inside",
    "Pattern",
    "Reading",
    "Redirect",
    "TooDeep",
    "Unknown",
    "arguments",
    "checkout",
    "emptied",
    "files",
    "is_plain",
    "read",
    "saves",
    "workdir",
]
