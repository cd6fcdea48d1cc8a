"""Mask what is given or piped to a command that stores a secret or logs in, whatever the program is.

This does not use the shell reader, because it also runs on messages that only quote a command.
A pattern is compiled only when a text needs it.
"""

import re

from hookline.base.redact.rules import ENVIRONMENTS, MASK, WORD

Word = re.Match[str]
Span = tuple[int, int]

_TOKEN = re.compile(rf"\\\n|(?P<word>{WORD})|<<<|\d*[<>]+&?|\|\||[|;&()\n]")
_MOST_LEADING_WORDS = 12  # a subcommand comes early in a command

# A command stores a secret if a noun and a verb stand together: `secret set`, `env:add`, `put-secret-value`.
_NOUN = (
    r"(?:secrets?|env|variables?|vars|credentials?|password|token|keys?|keyring|kv|parameter|appsettings|vault|pass)"
)
_VERB = r"(?:set|add|put|create|update|store|write|insert|patch|import|encrypt|reset|change)"
_STORES = (
    rf"\b(?!env create|env update)(?:{_NOUN}[ :-](?:versions )?{_VERB}|{_VERB}[ :-](?:generic-|internet-|user-)?{_NOUN}"
    r"|config:(?:set|add)|encrypt_string|change_password|add_user)(?![\w./])[\w-]*"
)
_LOGS_IN = (
    r"(?:^| )(?:\w+:)?(?:login|signin|unseal|unlock|authtoken|add-authtoken|(?:ch|ht|smb|mk)?passwd|auth init)(?= |$)"
)
_READS_A_SECRET = r"-stdin|--with-token|sudo -S|--passphrase-fd|--secret\b|\bsecrets?\b|\bpassw|\bbase64\b"

# The arguments of these programs are files, patterns and messages, so a word such as "login" means nothing there.
_TAKES_DATA = frozenset(
    """ag awk cargo cat cd cp echo egrep fd find git go grep head less ls make man mkdir mv printf pytest rg rm sed tail
    touch tree wc which #""".split()  # noqa: SIM905
)
_RUNS_QUOTED_COMMANDS = frozenset(("bash", "sh", "zsh", "ssh", "su", "eval"))
_HARMLESS_OPTION = (
    r"-[aefhnRu]|--(?:[\w-]*(?:name|id|file|region|server|host|url|type|group)|namespace|app|env|environment|repo|org"
    r"|project|profile|context|user|registry|scope|tenant|method|output|format)"
)
_ORDINARY_WORD = r"[A-Za-z]?[a-z]{0,11}[.,:]?|[a-z]{1,12}(?:-[a-z]{1,12}){1,2}"
# A variable, a command substitution, a file, a URL or a host.
_NO_SECRET = r"""["']?(?:[$`@]|[.~]*/[a-z.]|\w+://|[a-z\d./-]+\.[a-z]{2,4}(?::\d+)?$|-?["']?$)"""
_ASSIGNMENT = r"""(?:--?[\w-]+=)?["']?[\w.:/-]+=(?=[^=])"""
# Any command that has one of these words may be given a password, in a form that nothing here knows.
_MENTIONS_SECRETS = r"(?i)secret|secure|pass|token|auth|login|cred|encrypt|unlock|basic|ftp|(?<!/)user"
_PASSWORD_CANDIDATE = r"""(?<![^\s'"=,:>])[A-Za-z\d][\w!@#%^*+?~-]{6,63}(?![^\s'",\\])"""


def mask(text: str) -> str:
    pieces = []
    copied_to = 0
    for start, end in sorted(_secret_spans(text, 0, len(text))):
        if start >= copied_to and not _runs_a_command(text[start:end]):
            pieces += [text[copied_to:start], MASK]
            copied_to = end
    return "".join(pieces) + text[copied_to:]


def _runs_a_command(word: str) -> bool:
    """Whoever reads the text should see every command that it runs."""
    return not word.startswith("'") and ("$(" in word or "`" in word)


class _Command:
    def __init__(self, is_piped_to: bool) -> None:
        self.is_piped_to = is_piped_to
        self.words: list[Word] = []
        self.here_strings: list[Word] = []


def _split(text: str, start: int, end: int) -> list[_Command]:
    commands = [_Command(is_piped_to=False)]
    redirection = ""
    for token in _TOKEN.finditer(text, start, end):
        if not token["word"]:
            if "<" in token[0] or ">" in token[0]:
                redirection = token[0]
            elif token[0] != "\\\n" and commands[-1].words:
                commands.append(_Command(is_piped_to=token[0] == "|"))
            continue
        if redirection == "<<<":
            commands[-1].here_strings.append(token)
        elif not redirection:
            commands[-1].words.append(token)
        redirection = ""
    return [command for command in commands if command.words]


def _secret_spans(text: str, start: int, end: int) -> list[Span]:
    spans = []
    echoed: list[Word] = []  # by the earlier commands of this pipeline
    for command in _split(text, start, end):
        words = command.words
        program = words[0][0].rpartition("/")[2]
        if not command.is_piped_to:
            echoed = []
        if program in ("echo", "printf", "yes"):
            echoed += [word for word in words[1:] if not re.fullmatch(r"""-[ne]+|["']?%s(?:\\n)?["']?""", word[0])]
        if program in _TAKES_DATA:
            continue
        given = _given_secrets(words)
        if given is not None or re.compile(_READS_A_SECRET).search(text, words[0].start(), words[-1].end()):
            spans += given or []
            spans += [word.span() for word in echoed + command.here_strings if not re.match(r'"?[$`]', word[0])]
            echoed = []
        if re.compile(_MENTIONS_SECRETS).search(text, words[0].start(), words[-1].end()):
            candidates = re.compile(_PASSWORD_CANDIDATE).finditer(text, words[0].end(), words[-1].end())
            spans += [candidate.span() for candidate in candidates if _looks_like_password(candidate[0])]
        if any(word[0] in _RUNS_QUOTED_COMMANDS for word in words):
            for word in words:
                if word[0][0] in "'\"" and word[0][0] == word[0][-1]:
                    spans += _secret_spans(text, word.start() + 1, word.end() - 1)
    return spans


def _looks_like_password(word: str) -> bool:
    """People are made to use digits, with capitals or symbols. In a name such as OAuth2Client, a word follows them."""
    if not re.search(r"\d", word) or not re.search(r"[a-z]", word):
        return False
    if re.search(r"[!#%^*?]", word):
        return True
    return not word.islower() and not re.search(r"\d[_-]?[A-Z][a-z]{2}", word)


def _given_secrets(words: list[Word]) -> list[Span] | None:
    """None if the command does not store a secret or log in."""
    # Quoted text and the values of options cannot be subcommands.
    leading = " ".join(
        re.sub(r"""(?s)["'=].*""", "=", word[0]).replace(" ", "=") for word in words[:_MOST_LEADING_WORDS]
    )
    stores = re.search(_STORES, leading)
    found = stores or re.search(_LOGS_IN, leading)
    if not found:
        return None
    first_argument = leading.count(" ", 0, found.end()) + 1
    return _secret_arguments(words[first_argument:], stores=bool(stores))


def _secret_arguments(arguments: list[Word], stores: bool) -> list[Span]:
    spans = []
    takes_name = stores
    previous = ""
    for argument in arguments:
        word = argument[0]
        is_value = _expects_value(previous) and word not in ENVIRONMENTS
        assignment = re.match(_ASSIGNMENT, word)
        if re.fullmatch(_HARMLESS_OPTION, previous) and not assignment:
            pass
        elif assignment:
            if stores or not re.fullmatch(_ORDINARY_WORD, word[assignment.end() :]):
                spans += _assigned_value(argument, assignment.end())
        elif re.fullmatch(r"-[bpw].{6,}", word) and not word.islower():  # the value is joined to its option
            spans.append((argument.start() + len("-b"), argument.end()))
        elif word.startswith("-") or re.match(_NO_SECRET, word) or MASK in word:
            pass
        elif takes_name and (previous == "--secret" or not previous.startswith("-")):
            takes_name = False
        elif is_value or not re.fullmatch(_ORDINARY_WORD, word):
            spans.append(argument.span())
        previous = word
    return spans


def _expects_value(previous: str) -> bool:
    """After these, even an ordinary word is a secret."""
    return bool(re.fullmatch(r"-[bpw]|--(?:body|value|data|string)|[A-Z][A-Z\d_]{2,}", previous))


def _assigned_value(argument: Word, name_length: int) -> list[Span]:
    name, value = argument[0][:name_length], argument[0][name_length:]
    if re.fullmatch(_HARMLESS_OPTION, name.removesuffix("=")) or re.match(r'"?[$`@]', value):
        return []
    end = argument.end()
    if ("'" in name or '"' in name) and value[-1] in "'\"":  # the closing quote stays, as the opening one does
        end -= 1
    return [(argument.start() + name_length, end)]
