"""Take the text that a shell line writes into files out of that line."""

import re

from hookline.base.redact.rules import MASK, QUOTED, SPACE, WORD

# <<NAME. One of the three groups has the name: in single quotes, in double quotes or bare.
_HEREDOC_OPENING = r"""(?<!<)<<-?[ \t]*\\?(?:'([^'\n]++)'|"([^"\n]++)"|([\w.-]++))"""
# An echo with its arguments, or a here-string. Quoted text is matched too, so that nothing inside it is found.
_INLINE_TEXT = (
    rf"{QUOTED}"
    rf"|(?<![\w.-])(?P<echo>echo|printf)(?P<arguments>(?:{SPACE}{WORD})++)"
    rf"|(?P<operator><<<[ \t]*+)(?P<here_string>{WORD})"
)
# > FILE, >> FILE or | tee
_INTO_A_FILE = r"[ \t]*+(?:&?>>?+(?!&|[ \t]*/dev/)|\|[ \t]*(?:sudo )?tee\b)"
# A shell that has only options, and so runs its standard input.
_SHELL_READING_INPUT = r"(?:^|[\s|;&/])(?:ba|z|da)?sh(?:\s+-\S+)*\s*(?:<<|$)"
_SEARCHED_FOR_SHELL = 500  # characters


def mask(line: str) -> str:
    if "<<" in line:
        line = _mask_heredoc_bodies(line)
    if "echo" in line or "printf" in line or "<<<" in line:
        line = re.sub(_INLINE_TEXT, _mask_inline_text, line)
    return line


def _mask_heredoc_bodies(text: str) -> str:
    opening = re.compile(_HEREDOC_OPENING)
    pieces = []
    copied_to = 0
    while first := opening.search(text, copied_to):
        line_end = text.find("\n", first.end())
        if line_end == -1:
            break
        line_start = max(copied_to, text.rfind("\n", copied_to, first.start()) + 1)
        openings = list(opening.finditer(text, first.start(), line_end + 1))
        pieces.append(text[copied_to : line_end + 1])
        bodies, copied_to = _masked_bodies(text, openings, line_start, line_end)
        pieces.append(bodies)
    return "".join(pieces) + text[copied_to:]


def _masked_bodies(text: str, openings: list[re.Match[str]], line_start: int, line_end: int) -> tuple[str, int]:
    """What replaces the bodies of the heredocs that one line opens, and where in the text they end."""
    # The command of a heredoc lies between the openings on either side of it.
    command_starts = [line_start, *(opening.end() for opening in openings[:-1])]
    command_ends = [*(opening.start() for opening in openings[1:]), line_end]
    pieces = []
    body_start = line_end + 1
    for opening, start, end in zip(openings, command_starts, command_ends, strict=True):
        is_run = re.search(_SHELL_READING_INPUT, text[start:end].rstrip()[-_SEARCHED_FOR_SHELL:])
        if is_run and end == line_end:
            break  # the caller goes on into this body, which may have heredocs of its own
        body_end, after_closing = _closing_line(text, opening, body_start)
        if is_run:
            pieces.append(text[body_start:body_end])
        else:
            pieces.append(MASK)
        pieces.append(text[body_end:after_closing])
        body_start = after_closing
        if body_end == len(text):
            break
    return "".join(pieces), body_start


def _closing_line(text: str, opening: re.Match[str], body_start: int) -> tuple[int, int]:
    """The span of the line that closes a heredoc, with the newline before it. Without one, the end of the text."""
    name = re.escape(opening[1] or opening[2] or opening[3])
    closing = re.compile(rf"\n\t*{name}(?:\n|(?=\))|\Z)").search(text, body_start - 1)
    if not closing:
        return len(text), len(text)
    return closing.span()


def _mask_inline_text(match: re.Match[str]) -> str:
    line = match.string
    if match["echo"] and re.compile(_INTO_A_FILE).match(line, match.end()):
        words = re.findall(rf"{SPACE}({WORD})", match["arguments"])
        return " ".join([match["echo"], *map(_mask_unless_run, words)])
    if match["here_string"]:
        before = line[max(0, match.start() - _SEARCHED_FOR_SHELL) : match.start()]
        command = before.rpartition("<<")[2]
        if not re.search(_SHELL_READING_INPUT, command):
            return match["operator"] + _mask_unless_run(match["here_string"])
    return match[0]


def _mask_unless_run(word: str) -> str:
    """A word with a command substitution is kept. It may end at the $, since a word does not include a bracket."""
    if not word.startswith("'") and re.search(r"(?<!\\)(?:\$\(|`|\$\Z)", word):
        return word
    return MASK
