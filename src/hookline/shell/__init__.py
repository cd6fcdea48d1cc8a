"""What a shell line would execute. Nothing here runs anything, or knows about hooks."""

from .fetchers import saves
from .model import Command, Inside, Reading, Redirect, TooDeep, Unknown
from .options import Arguments, arguments, workdir
from .paths import Files, emptied, files
from .pattern import Fit, Pattern
from .reader import read

__all__ = [
    "Arguments",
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
    "emptied",
    "files",
    "read",
    "saves",
    "workdir",
]
