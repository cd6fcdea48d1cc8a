"""Take the secrets and the file contents out of a text, so that it can be stored.

Every one-shot call imports this module, so a pattern is compiled only when a text needs it.
"""

import re

MASK = "•••"

# A shell word that is a secret, quoted or not. One that starts with $ or ` is not: $TOKEN gives nothing away, and
# $(...) runs a command that `hookline replay` should see.
_VALUE = (
    r"""(?:\\?"(?![$`])(?:[^"\\]|\\[^"])*+\\?"|\$?'[^']*+'"""
    r"""|(?!["']?[$`])(?:[^\s;&|<>()'"\\]|\\.|'[^']*+'|"[^"]*+")+)"""
)
# The end of a variable, option or key whose name says that it holds a secret. "author" and "BYPASS" do not.
_SECRET_NAME = (
    r"(?:secret|token|passw|passphrase|pwd|credential|api[_-]?key|auth(?!or(?!ization))|[_.-](?:key|pass|pat|dsn|pw)\b"
    r"|(?:private|access|encryption)key|(?:db|store|key|(?-i:(?<!B)[A-Z](?=PASS)))pass\b)[\w.-]{0,40}"
)
# The space between two shell words, which may go on to the next line.
_SPACE = r"(?:[ \t]|\\\n)++"
# Any arguments of the same command, and the space after them.
_ARGUMENTS = r"(?:\\\n|[^\n;&|]){0,300}?(?:\s|\\\n)"
# An escaped character, or a text in single or double quotes.
_QUOTED = r"""\\[\s\S]|'[^']*+'|"(?:[^"\\]|\\[\s\S])*+\""""
_WORD = rf"""(?:[^\s;&|<>()'"\\]|{_QUOTED})++"""
_USER_OPTION = r"\s(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?"
# What shows that a command reads a secret from its standard input.
_READS_A_SECRET = r"-stdin|--with-token|sudo -S"


class _Rule:
    """One way to find a secret. The rule is tried only on a text that, in lower case, has one of its `clues`.

    With `pattern`, group 1 is kept and the rest of the match is masked. With `before_value`, the match is kept and
    the shell word after it is masked.
    """

    def __init__(self, clues: tuple[str, ...], *, pattern: str = "", before_value: str = "") -> None:
        self.clues = clues
        self.pattern = pattern
        self.before_value = before_value

    def mask(self, text: str) -> str:
        if self.before_value:
            return _mask_values_after(self.before_value, text)
        return re.sub(self.pattern, rf"\1{MASK}", text)


# They are applied in this order, each to the result of the one before.
_RULES = {
    "private key in PEM format": _Rule(
        ("private key",), pattern=r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?=-----END|\Z)"
    ),
    "password in a URL: ://user:SECRET@": _Rule(
        ("://",), pattern=r"""(://[^\s/:\[]*+:)(?:[^\s/]+|(?!\d*/|\$)[^\s@'";&|]{1,200}+)(?=@)"""
    ),
    "token in place of a URL's user: ://SECRET@": _Rule(("://",), pattern=r"(://)[\w.-]{16,}(?=@)"),
    "key or signature in a URL's query, or the path of a Slack webhook": _Rule(
        ("://",),
        pattern=r"""(?i)([?&](?:key|sig|signature|code|x-amz-signature)=|hooks\.slack\.com/services/)[^\s&'"]+""",
    ),
    "HTTP header: Authorization, Cookie, X-Api-Key and the like": _Rule(
        ("authorization", "cookie", "x-"),
        pattern=rf"""(?i)((?:authorization|cookie|\bx-[\w-]{{0,40}}?{_SECRET_NAME}):[ \t]*)[^'"\n]+""",
    ),
    "Bearer SECRET": _Rule(("bearer",), pattern=r"(?i)(\bbearer\s+)[\w.~+/=-]{8,}"),
    "value with the name of a secret": _Rule(
        ("secret", "token", "pass", "pw", "cred", "key", "auth", "pat", "dsn"),
        before_value=(
            # TOKEN=SECRET, or "token": SECRET
            rf"""(?i)((?:{_SECRET_NAME}|\b(?:key|pass))(?:\\?["']\]?[ \t]*+[=:]|[ \t]*+=|:)[ \t]*"""
            # --token SECRET
            rf"|\s--?[\w-]{{0,40}}?{_SECRET_NAME}{_SPACE}(?!-)|\s--(?:pass|key){_SPACE}"
            # config set token SECRET
            rf"|\b(?:set|add|put){_SPACE}[\w.:/-]{{0,60}}?{_SECRET_NAME}{_SPACE}(?!-)"
            # in SQL: IDENTIFIED BY 'SECRET'
            r"|\b(?:password|identified by) (?='))"
        ),
    ),
    "curl -u user:'SECRET'": _Rule(("curl", "wget"), before_value=rf"""{_USER_OPTION}[^\s:'"]*:(?=\$?['"])"""),
    "curl --cookie name=SECRET": _Rule(
        ("curl",), before_value=rf"\bcurl{_ARGUMENTS}(?:-[a-zA-Z]*b|--cookie)(?:=|{_SPACE})(?=[^\s=]{{1,100}}=)"
    ),
    "sqlcmd -P SECRET": _Rule(("sqlcmd",), before_value=rf"\bsqlcmd{_ARGUMENTS}-P(?:{_SPACE})?"),
    "--password-stdin <<< SECRET": _Rule(("<<<",), before_value=rf"(?:{_READS_A_SECRET}){_ARGUMENTS}<<<[ \t]*"),
    "curl -u user:SECRET": _Rule(("curl", "wget"), pattern=rf"""({_USER_OPTION}['"]?[^\s:'"]*:)[^\s'"]+"""),
    "mysql -pSECRET": _Rule(("mysql", "mariadb"), before_value=rf"\b(?:mysql|mariadb){_ARGUMENTS}-p"),
    "login -p SECRET": _Rule(
        ("login", "sshpass", "mongo", "twine"),
        before_value=rf"\b(?:login|sshpass|mongo|twine){_ARGUMENTS}-p(?:{_SPACE})?",
    ),
    "redis-cli -a SECRET": _Rule(("redis-cli",), before_value=rf"\bredis-cli{_ARGUMENTS}-a{_SPACE}"),
    "gh secret set --body SECRET, and the like": _Rule(
        ("secret",), before_value=rf"\bsecrets?\b{_ARGUMENTS}(?:--body|-b|--value|--from-literal)[ =]"
    ),
    "echo SECRET | login --password-stdin": _Rule(
        ("-stdin", "--with-token", "sudo -s", "secret"),
        pattern=rf"(\b(?:echo(?: -n)?|printf(?: '?%s'?)?) ){_VALUE}(?= ?\|[^\n;&|]*(?:{_READS_A_SECRET}|secret))",
    ),
    "token with a well-known prefix, such as ghp_ or AKIA": _Rule(
        ("gh", "sk", "xox", "kia", "sia", "aiza", "eyj", "glpat", "npm_", "pypi-", "hf_", "ya29", "github_pat"),
        pattern=(
            r"\b(gh[pousr]_|github_pat_|glpat-|sk-|sk_live_|sk_test_|xox[a-z]-"
            r"|AKIA|ASIA|AIza|eyJ|npm_|pypi-|hf_|ya29\.)"
            r"(?=[\w.-]{0,60}[\dA-Z])[\w.-]{16,}"
        ),
    ),
}
_SEARCHED_PAST_LIMIT = 2000  # characters; a secret that the limit cuts in half would not be recognised


def secrets(text: str, limit: int) -> str:
    """The text with its secrets masked. A text of more than `limit` characters is cut there, and ends in "…"."""
    masked = text[: limit + _SEARCHED_PAST_LIMIT]
    lower = masked.lower()
    for rule in _RULES.values():
        for clue in rule.clues:
            if clue in lower:
                masked = rule.mask(masked)
                break
    if len(text) > limit:
        return masked[:limit] + "…"
    return masked[:limit]


def _mask_values_after(pattern: str, text: str) -> str:
    """Mask the value after each match of `pattern`. A value that begins inside quotes ends with those quotes."""
    matches = list(re.finditer(pattern, text))
    if not matches:
        return text
    quote_ends = _quote_ends(text)
    pieces = []
    copied_to = 0
    for match in matches:
        start = match.end()
        if start <= copied_to:  # it is part of the value before
            continue
        value = re.compile(_VALUE).match(text, start, quote_ends[start])
        if value:
            pieces += [text[copied_to:start], MASK]
            copied_to = value.end()
    return "".join(pieces) + text[copied_to:]


def _quote_ends(text: str) -> list[int]:
    """For each position, where the quotes around it close. Outside quotes, that is the end of the text."""
    ends = [len(text)] * (len(text) + 1)
    quoted = re.compile(_QUOTED)
    for outer in quoted.finditer(text):
        inner = quoted.finditer(text, outer.start() + 1, outer.end() - 1)
        for match in (outer, *inner):
            start, end = match.span()
            # Two apostrophes in ordinary prose look like quotes, but the second seldom ends a word.
            ends_a_word = text[end : end + 1] in " \t\n;&|<>),$"
            if ends_a_word and text[start] != "\\":
                ends[start + 1 : end] = [end - 1] * (end - start - 1)
    return ends


# <<NAME. One of the three groups has the name: in single quotes, in double quotes or bare.
_HEREDOC_OPENING = r"""(?<!<)<<-?[ \t]*\\?(?:'([^'\n]++)'|"([^"\n]++)"|([\w.-]++))"""
# An echo with its arguments, or a here-string. Quoted text is matched too, so that nothing inside it is found.
_INLINE_TEXT = (
    rf"{_QUOTED}"
    rf"|(?<![\w.-])(?P<echo>echo|printf)(?P<arguments>(?:{_SPACE}{_WORD})++)"
    rf"|(?P<operator><<<[ \t]*+)(?P<here_string>{_WORD})"
)
# > FILE, >> FILE or | tee
_INTO_A_FILE = r"[ \t]*+(?:&?>>?+(?!&|[ \t]*/dev/)|\|[ \t]*(?:sudo )?tee\b)"
# A shell that has only options, and so runs its standard input.
_SHELL_READING_INPUT = r"(?:^|[\s|;&/])(?:ba|z|da)?sh(?:\s+-\S+)*\s*(?:<<|$)"
_SEARCHED_FOR_SHELL = 500  # characters


def heredocs(line: str) -> str:
    """Mask a shell line's heredoc bodies, here-strings and text echoed into files, unless a shell runs them."""
    if "<<" in line:
        line = _mask_heredoc_bodies(line)
    may_echo_into_file = ("echo" in line or "printf" in line) and (">" in line or "tee" in line)
    if may_echo_into_file or "<<<" in line:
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
        words = re.findall(rf"{_SPACE}({_WORD})", match["arguments"])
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
