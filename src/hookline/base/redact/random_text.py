"""Mask text that looks random. No list of names and prefixes is ever complete, but most keys are made by chance.

Names that people write are made of words, so most of their neighbouring letters are pairs that words often have.
"""

import os
import re
from itertools import pairwise

from hookline.base.redact.rules import MASK

# For each letter, those that often follow it: the 250 most common pairs in the words of Python's standard library.
_FOLLOWERS = """
    a:bcdgiklmnprstuvwy b:aeilorsuy c:acehiklmorstu d:adeilorsu e:acdefglmnopqrstvwxy f:aefilorsu g:ehilnrsu h:aeio
    i:abcdefglmnoprstvxz j: k:eis l:adeilostuy m:abdeimopsu n:acdefgiklnopstuv o:bcdfgiklmnoprstuvw p:aeiloprstuy
    q:u r:acdefgiklmnoprstuy s:acehilopstuy t:acdefhilmoprstuy u:abcefilmnprst v:aei w:aeinor x:ept y:pst z:e
"""
_COMMON_PAIRS = frozenset(row[0] + follower for row in _FOLLOWERS.split() for follower in row[2:])

# The share of unusual pairs is about 0.75 in random text, and below 0.35 in most names.
_RANDOM_SHARE = 0.45
_SHORTEST_RANDOM = 12
_SHORTEST_LETTERS_ONLY = 16
_SHORTEST_HEX = 20  # short hashes and the ids of containers are shorter
_GIT_HASH_LENGTH = 40
_CONTEXT_LENGTH = 200

_CANDIDATE = re.compile(r"[A-Za-z\d_+/-]{12,}+(?:={1,2}(?![^\s\"']))?", re.ASCII)  # with base64's padding
_RUN = re.compile(r"[A-Za-z\d]+")
_UUID = r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
# What comes before a hash or an id that is no secret.
_PUBLIC_ID = (
    r"""(?i)(?:sha\d*|commits?|blob|tree|rev|checksum|digest|id|session|subscription|tenant)["']?[ =:/-]{1,2}["']?$"""
)
_IN_GIT_COMMAND = r"\b(?:git|gh) [^\n;&|]*(?<![=:])$"


def mask(text: str) -> str:
    return _CANDIDATE.sub(_mask_candidate, text)


def _mask_candidate(match: re.Match[str]) -> str:
    candidate = match[0]
    before = match.string[max(0, match.start() - _CONTEXT_LENGTH) : match.start()]
    masked = _mask_runs(_mask_uuids(candidate, before), before)
    if masked == candidate:
        return candidate
    after = match.string[match.end() : match.end() + _CONTEXT_LENGTH]
    if _is_file_name(candidate, before, after):
        return candidate
    if _is_base64_line(candidate, before, after):
        return MASK
    return masked


def _mask_uuids(candidate: str, before: str) -> str:
    def replacement(uuid: re.Match[str]) -> str:
        if re.search(_PUBLIC_ID, _context(before, candidate, uuid.start())):
            return uuid[0]
        return MASK

    if candidate.count("-") < 4:
        return candidate
    return re.sub(_UUID, replacement, candidate)


def _mask_runs(candidate: str, before: str) -> str:
    """Mask from the first random run of letters and digits to the last. A key may have - _ + or / inside it."""
    runs = [run for run in _RUN.finditer(candidate) if _looks_random(run[0])]
    if not runs or not _is_long_enough([run[0] for run in runs]):
        return candidate
    start, end = runs[0].start(), runs[-1].end()
    if _is_public_hash(candidate[start:end], _context(before, candidate, start)):
        return candidate
    return candidate[:start] + MASK + candidate[end:].strip("=")


def _context(before: str, candidate: str, position: int) -> str:
    return before + candidate[max(0, position - _CONTEXT_LENGTH) : position]


def _looks_random(run: str) -> bool:
    if run.isdigit():
        return False
    if _is_hex(run):
        return len(run) >= _SHORTEST_HEX
    if run.isalpha() and (run[1:].islower() or run.isupper()) and len(run) < _SHORTEST_LETTERS_ONLY:
        return False
    unusual = sum(_is_unusual(first, second) for first, second in pairwise(run))
    return len(run) > 3 and unusual >= _RANDOM_SHARE * (len(run) - 1)


def _is_unusual(first: str, second: str) -> bool:
    if first.isdigit() and second.isdigit():
        return False
    if first.islower() and second.isupper():
        return True
    return (first + second).lower() not in _COMMON_PAIRS


def _is_long_enough(runs: list[str]) -> bool:
    joined = "".join(runs)
    if max(map(len, runs)) < 8 and len(joined) < 20:  # such as linux-amd64-py311-x11vnc
        return False
    if joined.isalpha():
        return len(joined) >= _SHORTEST_LETTERS_ONLY and len(set(joined)) > 4
    return len(joined) >= _SHORTEST_RANDOM


def _is_hex(run: str) -> bool:
    return not run.removeprefix("0x").strip("0123456789abcdefABCDEF")


def _is_public_hash(run: str, before: str) -> bool:
    if not _is_hex(run):
        return False
    if re.search(_PUBLIC_ID, before):
        return True
    return len(run) == _GIT_HASH_LENGTH and bool(re.search(_IN_GIT_COMMAND, before))


def _is_file_name(candidate: str, before: str, after: str) -> bool:
    """Temporary folders, built files and branches often have random names. A URL's path is not a file's."""
    word = re.split(r"""[\s"'=(<>]""", before)[-1] + candidate
    if ":" in word or "?" in word:
        return False
    if word.startswith("/"):
        top_folder = word.split("/")[1]
        return top_folder in ("home", "Users") or (len(top_folder) > 2 and os.path.isdir(os.sep + top_folder))
    if re.fullmatch(r"[A-Za-z\d+/]{40,}=*", word) and len(re.findall("[A-Z]", word)) > len(word) / 5:
        return False  # base64 may begin like a folder's name, but has many more capitals
    if re.match(r"(?:~|\.\.?|\$\{?\w+\}?|\.?[a-z][a-z_-]{2,})/", word):
        return True
    return "/" not in word and bool(re.match(r"\.[a-z]{1,5}(?![\w.])", after))


def _is_base64_line(candidate: str, before: str, after: str) -> bool:
    """Such as a line of a private key. Parts of it may look like words."""
    return len(candidate) >= 40 and before[-1:] in ("", "\n") and after[:1] in ("", "\r", "\n")
