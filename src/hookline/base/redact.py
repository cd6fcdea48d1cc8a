"""Take the secrets and the file contents out of a text, so that it can be kept."""

from __future__ import annotations

import re

MASK = "•••"

# A value that the shell works out, such as $TOKEN, gives nothing away, and may run a command that replay should see.
_VALUE = (
    r"""(?:\\?"(?![$`])(?:[^"\\]|\\[^"])*+\\?"|\$?'[^']*+'"""
    r"""|(?!["']?[$`])(?:[^\s;&|<>()'"\\]|\\.|'[^']*+'|"[^"]*+")+)"""
)
_NAME = (
    r"(?:secret|token|passw|passphrase|pwd|credential|api[_-]?key|auth(?!or(?!ization))|[_.-](?:key|pass|pat|dsn|pw)\b"
    r"|(?:private|access|encryption)key|(?:db|store|key|(?-i:(?<!B)[A-Z](?=PASS)))pass\b)[\w.-]{0,40}"
)
_GAP = r"(?:[ \t]|\\\n)++"
_ARGUMENTS = r"(?:\\\n|[^\n;&|]){0,300}?(?:\s|\\\n)"
_QUOTED = r"""\\[\s\S]|'[^']*+'|"(?:[^"\\]|\\[\s\S])*+\""""
_WORD = rf"""(?:[^\s;&|<>()'"\\]|{_QUOTED})++"""

# Each has a clue, so that most lines need no pattern to be compiled; and in each, what follows group 1 is the secret.
_RULES = (
    (("private key",), r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?=-----END|\Z)"),
    (("://",), r"""(://[^\s/:\[]*+:)(?:[^\s/]+|(?!\d*/|\$)[^\s@'";&|]{1,200}+)(?=@)"""),
    (("://",), r"(://)[\w.-]{16,}(?=@)"),
    (("://",), r"""(?i)([?&](?:key|sig|signature|code|x-amz-signature)=|hooks\.slack\.com/services/)[^\s&'"]+"""),
    (
        ("authorization", "cookie", "x-"),
        rf"""(?i)((?:authorization|cookie|\bx-[\w-]{{0,40}}?{_NAME}):[ \t]*)[^'"\n]+""",
    ),
    (("bearer",), r"(?i)(\bbearer\s+)[\w.~+/=-]{8,}"),
    (
        ("secret", "token", "pass", "pw", "cred", "key", "auth", "pat", "dsn"),
        rf"""(?i)((?:{_NAME}|\b(?:key|pass))(?:\\?["']\]?[ \t]*+[=:]|[ \t]*+=|:)[ \t]*"""
        rf"|\s--?[\w-]{{0,40}}?{_NAME}{_GAP}(?!-)|\s--(?:pass|key){_GAP}"
        rf"|\b(?:set|add|put){_GAP}[\w.:/-]{{0,60}}?{_NAME}{_GAP}(?!-)"
        rf"|\b(?:password|identified by) (?=')){_VALUE}",
    ),
    (("curl", "wget"), rf"""(\s(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?[^\s:'"]*:(?=\$?['"])){_VALUE}"""),
    (("curl",), rf"(\bcurl{_ARGUMENTS}(?:-[a-zA-Z]*b|--cookie)(?:=|{_GAP})(?=[^\s=]{{1,100}}=)){_VALUE}"),
    (("sqlcmd",), rf"(\bsqlcmd{_ARGUMENTS}-P(?:{_GAP})?){_VALUE}"),
    (("<<<",), rf"((?:-stdin|--with-token|sudo -S){_ARGUMENTS}<<<[ \t]*){_VALUE}"),
    (("curl", "wget"), r"(\s(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?['\"]?[^\s:'\"]*:)[^\s'\"]+"),
    (("mysql", "mariadb"), rf"(\b(?:mysql|mariadb){_ARGUMENTS}-p){_VALUE}"),
    (("login", "sshpass", "mongo", "twine"), rf"(\b(?:login|sshpass|mongo|twine){_ARGUMENTS}-p(?:{_GAP})?){_VALUE}"),
    (("redis-cli",), rf"(\bredis-cli{_ARGUMENTS}-a{_GAP}){_VALUE}"),
    (("secret",), rf"(\bsecrets?\b{_ARGUMENTS}(?:--body|-b|--value|--from-literal)[ =]){_VALUE}"),
    (
        ("-stdin", "--with-token", "sudo -s", "secret"),
        rf"(\b(?:echo(?: -n)?|printf(?: '?%s'?)?) ){_VALUE}(?= ?\|[^\n;&|]*(?:-stdin|--with-token|sudo -S|secret))",
    ),
    (
        ("gh", "sk", "xox", "kia", "sia", "aiza", "eyj", "glpat", "npm_", "pypi-", "hf_", "ya29", "github_pat"),
        r"\b(gh[pousr]_|github_pat_|glpat-|sk-|sk_live_|sk_test_|xox[a-z]-|AKIA|ASIA|AIza|eyJ|npm_|pypi-|hf_|ya29\.)"
        r"(?=[\w.-]{0,60}[\dA-Z])[\w.-]{16,}",
    ),
)
_HEREDOC = r"""(?<!<)<<-?[ \t]*\\?(?:'([^'\n]++)'|"([^"\n]++)"|([\w.-]++))"""
_WRITING = rf"{_QUOTED}|(?<![\w.-])(echo|printf)((?:{_GAP}{_WORD})++)|(<<<[ \t]*+)({_WORD})"
_INTO_A_FILE = r"[ \t]*+(?:&?>>?+(?!&|[ \t]*/dev/)|\|[ \t]*(?:sudo )?tee\b)"
_FEEDS_A_SHELL = r"(?:^|[\s|;&/])(?:ba|z|da)?sh(?:\s+-\S+)*\s*(?:<<|$)"


def secrets(text: str, limit: int) -> str:
    """At most `limit` characters of the text, masked. A little more is looked at, so that no secret is cut in half."""
    long, text = len(text) > limit, text[: limit + 2000]
    lower = text.lower()
    for clues, pattern in _RULES:
        if any(clue in lower for clue in clues):
            start = pattern.removesuffix(_VALUE)
            text = re.sub(pattern, rf"\1{MASK}", text) if start == pattern else _values(start, text)
    return text[:limit] + "…" * long


def _values(start: str, text: str) -> str:
    """Mask the value after each `start`. One that begins inside quotes ends with them."""
    kept, at = [], 0
    ends: list[int] = []
    for found in re.finditer(start, text):
        ends = ends or _ends(text)
        if found.end() > at and (value := re.compile(_VALUE).match(text, found.end(), ends[found.end()])):
            kept += [text[at : found.end()], MASK]
            at = value.end()
    return "".join(kept) + text[at:]


def _ends(text: str) -> list[int]:
    """For each position, where the quotes around it close, if a word ends there too. An apostrophe seldom does both."""
    ends, quoted = [len(text)] * (len(text) + 1), re.compile(_QUOTED)
    for outer in quoted.finditer(text):
        for each in (outer, *quoted.finditer(text, outer.start() + 1, outer.end() - 1)):
            start, end = each.span()
            if text[start] != "\\" and text[end : end + 1] in " \t\n;&|<>),$":
                ends[start + 1 : end] = [end - 1] * (end - start - 1)
    return ends


def heredocs(line: str) -> str:
    """A shell line without its heredoc bodies, here-strings and text echoed into files, unless a shell runs them."""
    line = _bodies(line) if "<<" in line else line
    echoes = ("echo" in line or "printf" in line) and (">" in line or "tee" in line)
    return re.sub(_WRITING, _written, line) if echoes or "<<<" in line else line


def _bodies(line: str) -> str:
    kept, at = [], 0
    opening = re.compile(_HEREDOC)
    while (first := opening.search(line, at)) and (body := line.find("\n", first.end()) + 1):
        start = max(at, line.rfind("\n", at, first.start()) + 1)
        kept.append(line[at:body])
        at = body
        openings = list(opening.finditer(line, first.start(), body))
        for found, following in zip(openings, [*(each.start() for each in openings[1:]), body - 1], strict=True):
            runs = re.search(_FEEDS_A_SHELL, line[start:following].rstrip()[-500:])
            start = found.end()
            if runs and following == body - 1:
                break  # what the shell is fed may have heredocs of its own
            name = re.escape(found[1] or found[2] or found[3])
            end = re.compile(rf"\n\t*{name}(?:\n|(?=\))|\Z)").search(line, at - 1)
            kept += [line[at : end.start() if end else None] if runs else MASK, end[0] if end else ""]
            at = end.end() if end else len(line)
            if not end:
                break
    return "".join(kept) + line[at:]


def _written(found: re.Match[str]) -> str:
    line, start = found.string, found.start()
    if found[1] and re.compile(_INTO_A_FILE).match(line, found.end()):
        return found[1] + re.sub(rf"{_GAP}({_WORD})", lambda word: f" {_unless_run(word[1])}", found[2])
    if found[3] and not re.search(_FEEDS_A_SHELL, line[max(0, start - 500) : start].rpartition("<<")[2]):
        return found[3] + _unless_run(found[4])
    return found[0]


def _unless_run(word: str) -> str:
    runs = not word.startswith("'") and re.search(r"(?<!\\)(?:\$\(|`|\$\Z)", word)
    return word if runs else MASK
