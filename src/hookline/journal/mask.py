"""Take the secrets and the file contents out of a text, so that it can be kept."""

from __future__ import annotations

import re

MASK = "•••"

# A value that the shell works out, such as $TOKEN, gives nothing away, and may run a command that replay should see.
_VALUE = (
    r"""(?:\\?"(?![$`])(?:[^"\\]|\\[^"])*+\\?"|'[^']*+'|(?!["']?[$`])(?:[^\s;&|<>()'"\\]|\\.|'[^']*+'|"[^"]*+")+)"""
)
_NAME = (
    r"(?:secret|token|passw|passphrase|pwd|credential|api[_-]?key|auth(?!or)|[_.-](?:key|pass|pat|dsn)\b)[\w.-]{0,40}"
)
_ARGUMENTS = r"[^\n;&|]{0,300}?\s"

# Each has a clue, so that most lines need no pattern to be compiled; and in each, what follows group 1 is the secret.
_RULES = (
    (("private key",), r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?=-----END|\Z)"),
    (("://",), r"(://[^\s/:@]*:)[^\s/]+(?=@)"),
    (("://",), r"(://)[\w.-]{16,}(?=@)"),
    (("://",), r"""(?i)([?&](?:key|sig|signature|code|x-amz-signature)=|hooks\.slack\.com/services/)[^\s&'"]+"""),
    (
        ("authorization", "cookie", "x-"),
        rf"""(?i)((?:authorization|cookie|\bx-[\w-]{{0,40}}?{_NAME}):[ \t]*)[^'"\n]+""",
    ),
    (("bearer",), r"(?i)(\bbearer\s+)[\w.~+/=-]{8,}"),
    (
        ("secret", "token", "pass", "pwd", "cred", "key", "auth", "pat", "dsn"),
        rf"""(?i)((?:{_NAME}|\b(?:key|pass))\\?["']?(?:[ \t]*=[ \t]*|:[ \t]*)|\s--?[\w-]{{0,40}}?{_NAME}[ \t]+(?!-)"""
        rf"|\b(?:set|add|put)[ \t]+[\w.:/-]{{0,60}}?{_NAME}[ \t]+(?!-)"
        rf"|\s--(?:pass|key)[ \t]+|\b(?:password|identified by) (?=')){_VALUE}",
    ),
    (("curl", "wget"), r"(\s(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?['\"]?[^\s:'\"]*:)[^\s'\"]+"),
    (("mysql", "mariadb"), rf"(\b(?:mysql|mariadb){_ARGUMENTS}-p){_VALUE}"),
    (("login", "sshpass", "mongo", "twine"), rf"(\b(?:login|sshpass|mongo|twine){_ARGUMENTS}-p[ \t]*){_VALUE}"),
    (("redis-cli",), rf"(\bredis-cli{_ARGUMENTS}-a[ \t]+){_VALUE}"),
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
_HEREDOC = r"""(?<!<)<<-?[ \t]*\\?(["']?)([\w.-]+)\1[^\n]*\n"""
_FEEDS_A_SHELL = r"(?:^|[\s|;&/])(?:ba|z|da)?sh(?:\s+-\S+)*\s*(?:<<|$)"


def secrets(text: str, limit: int) -> str:
    """At most `limit` characters of the text, masked. A little more is looked at, so that no secret is cut in half."""
    long, text = len(text) > limit, text[: limit + 2000]
    lower = text.lower()
    for clues, pattern in _RULES:
        if any(clue in lower for clue in clues):
            text = re.sub(pattern, rf"\1{MASK}", text)
    return text[:limit] + "…" * long


def heredocs(line: str) -> str:
    """A shell line without the bodies of its heredocs, except for those that a shell will run."""
    kept, at = [], 0
    opening = re.compile(_HEREDOC) if "<<" in line else None
    while opening and (found := opening.search(line, at)):
        kept.append(line[at : found.end()])
        at = found.end()
        if not re.search(_FEEDS_A_SHELL, line[line.rfind("\n", 0, found.start()) + 1 : at - 1][-500:]):
            end = re.compile(rf"\n\t*{re.escape(found[2])}\b(?=[\n)]|\Z)").search(line, at - 1)
            kept.append(MASK)
            at = end.start() if end else len(line)
    return "".join(kept) + line[at:]
