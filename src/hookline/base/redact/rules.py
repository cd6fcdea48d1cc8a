"""Find the secrets that something marks as such: a name, an option, a prefix or a place in a URL.

Every one-shot call imports this module, so a pattern is compiled only when a text needs it.
"""

from __future__ import annotations

import re

MASK = "•••"
ENVIRONMENTS = ("production", "preview", "development", "staging")  # where a secret is stored, given after its name

# A shell word that is a secret, quoted or not. One that starts with $ or ` is not: $TOKEN gives nothing away, and
# $(...) runs a command that `hookline replay` should see.
_VALUE = (
    r"""(?:\\?"(?![$`])(?:[^"\\]|\\[^"])*+\\?"|\$?'[^']*+'"""
    r"""|(?!["']?[$`])(?:[^\s;&|<>()'"\\]|\\.|'[^']*+'|"[^"]*+")+)"""
)
# The end of a variable, option or key whose name says that it holds a secret. "author" and "BYPASS" do not.
_SECRET_NAME = (
    r"(?:secret|token|passw|passphrase|pwd|credential|api[_-]?key|auth(?!or(?!ization))|[_.-](?:key|pass|pat|dsn|pw)\b"
    r"|(?:private|access|encryption|account|master|license|app|subscription|signing)key|passcode|mnemonic|[_-]psk\b"
    r"|(?:db|store|key|require|(?-i:(?<!B)[A-Z](?=PASS)))pass\b)[\w.-]{0,40}"
)
# The space between two shell words, which may go on to the next line.
SPACE = r"(?:[ \t]|\\\n)++"
# Any arguments of the same command, and the space after them.
_ARGUMENTS = r"(?:\\\n|[^\n;&|]){0,300}?(?:\s|\\\n)"
# An escaped character, or a text in single or double quotes.
QUOTED = r"""\\[\s\S]|'[^']*+'|"(?:[^"\\]|\\[\s\S])*+\""""
WORD = rf"""(?:[^\s;&|<>()'"\\]|{QUOTED})++"""
# In `secrets:set` or `TestAuth::test_login`, what follows the colon is no value.
_SUBCOMMAND = r"(?::|(?:set|unset|create|delete|list|login|logout)\b)"
_USER_OPTION = r"\s(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?"

# Well-known tokens: what each is, its prefixes, and a pattern for the rest of it. The journal masks any long word with
# one of the prefixes. `tokens` takes only a word that has the whole form, and so never one that has no pattern here.
TOKENS = (
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z\d]{36,255}"),
    ("GitHub token", "github_pat_", r"\w{82,255}"),
    ("GitLab token", "glpat- gldt- glrt- glptt-", r"[\w-]{20,}(?:\.[a-z\d]{2}\.[a-z\d]{9})?"),
    ("AWS access key", "AKIA ASIA", r"(?<!Credential=....)(?<!AWSAccessKeyId=....)[A-Z2-7]{16}(?![+/])"),
    ("Google API key", "AIza", r"[\w-]{35}"),
    ("Google access token", "ya29.", r"(?:[a-z]\.)?[\w-]{60,}"),
    ("Google client secret", "GOCSPX-", r"[\w-]{28}"),
    ("Anthropic key", "sk-ant-", r"[a-z]{3,5}\d\d-[\w-]{80,}"),
    ("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", r"[\w-]{48,}"),
    ("OpenRouter key", "sk-or-v1-", r"[a-f\d]{64}"),
    ("OpenAI key", "sk-", r"[A-Za-z\d]{48}"),
    ("Groq key", "gsk_", r"[A-Za-z\d]{52}"),
    ("Hugging Face token", "hf_", r"(?=(?:[a-z]*+[A-Z]){8})[A-Za-z]{34}"),
    ("Stripe key", "sk_live_ rk_live_", r"[A-Za-z\d]{24,}"),
    ("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc-", r"(?:\d{1,14}-){2,3}[A-Za-z\d]{24,}"),
    ("Slack token", "xapp-", r"\d-[A-Z\d]+-\d+-[a-f\d]{64}"),
    ("npm token", "npm_", r"[A-Za-z\d]{36}"),
    ("PyPI token", "pypi-", r"AgE[\w-]{60,}"),
    ("RubyGems key", "rubygems_", r"[a-f\d]{48}"),
    ("Docker Hub token", "dckr_pat_", r"[\w-]{27,}"),
    ("DigitalOcean token", "dop_v1_ doo_v1_", r"[a-f\d]{64}"),
    ("Vault token", "hvs.", r"(?:[\w-]{90,}|[A-Za-z\d]{24})"),
    ("SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    ("Shopify token", "shpat_ shpss_", r"[a-f\d]{32}"),
    ("Supabase token", "sbp_", r"[a-f\d]{40}"),
    ("age key", "AGE-SECRET-KEY-1", r"[A-Z\d]{58}"),
    ("token that is often public, or has no fixed form", "eyJ sk_test_ xoxd- xoxe- xoxo-", ""),
)
TOKEN_PREFIXES = " ".join(prefixes for _, prefixes, _ in TOKENS).split()
PRIVATE_KEY_HEADER = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_ANY_PREFIX = "|".join(TOKEN_PREFIXES).replace(".", r"\.")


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


def _option(programs: str, option: str, suffix: str = "") -> _Rule:
    """A rule for the value of an option that is a secret only in these programs, or those whose names begin so."""
    names = programs.split()
    return _Rule(tuple(names), before_value=rf"\b(?:{'|'.join(names)})(?={suffix}){_ARGUMENTS}{option}")


# They are applied in this order, each to the result of the one before.
_RULES = {
    "private key in PEM format": _Rule(
        ("private key",),
        # With no last line, it may only be a pattern to search for, and the commands after it must stay.
        pattern=rf"""(?s)({PRIVATE_KEY_HEADER})(?:.*?(?=-----END)|[^'";&|]+|\Z)""",
    ),
    "password in a URL: ://user:SECRET@": _Rule(
        ("://",), pattern=r"""(://[^\s/:\[]*+:)(?:[^\s/]+|(?!\d*/|\$)[^\s@'";&|]{1,200}+)(?=@)"""
    ),
    "token in place of a URL's user: ://SECRET@": _Rule(("://",), pattern=r"(://)[\w.-]{16,}(?=@)"),
    "password in an address that has no scheme: user:SECRET@tcp(host)": _Rule(
        ("@tcp(", "@unix("), pattern=r"(\w:)[^\s:]{1,200}(?=@(?:tcp|unix)\()"
    ),
    "key or signature in a URL's query": _Rule(
        ("?",), pattern=r"""(?i)([?&](?:key|sig|signature|code|x-amz-signature|appid|jwt|p)=)[^\s&'"]+"""
    ),
    "path of a webhook's URL": _Rule(
        ("hook",),
        pattern=r"""(?i)(\bhooks?\.[\w-]{1,40}\.[\w.]{1,40}/|://[^\s'"]{0,200}?/(?:web)?hook(?:s|b2)?/)[^\s'"]{12,}""",
    ),
    "HTTP header: Authorization, Cookie, X-Api-Key and the like": _Rule(
        ("authorization", "cookie", "x-"),
        pattern=rf"""(?i)((?:authorization|cookie|\bx-[\w-]{{0,40}}?{_SECRET_NAME}):[ \t]*)[^'"\n]+""",
    ),
    "Bearer SECRET": _Rule(("bearer",), pattern=r"(?i)(\bbearer\s+)[\w.~+/=-]{8,}"),
    "value with the name of a secret": _Rule(
        ("secret", "token", "pass", "pw", "cred", "key", "auth", "pat", "dsn", "mnemonic", "psk", "identified"),
        before_value=(
            # TOKEN=SECRET, or "token": SECRET
            rf"""(?i)((?:{_SECRET_NAME}|\b(?:key|pass))(?:\\?["']\]?[ \t]*+[=:]|[ \t]*+=|:(?!{_SUBCOMMAND}))[ \t]*"""
            # --token SECRET
            rf"|(?<!\S)--?[\w-]{{0,40}}?{_SECRET_NAME}{SPACE}(?!-)|\s--(?:pass|key){SPACE}"
            # config set token SECRET
            rf"|\b(?-i:set|add|put){SPACE}[\w.:/-]{{0,60}}?{_SECRET_NAME}{SPACE}(?!-|(?:{'|'.join(ENVIRONMENTS)})\b)"
            # in SQL: IDENTIFIED BY 'SECRET'
            r"""|\b(?:password|identified(?: with \w{1,40})? by) (?=\\?'))"""
        ),
    ),
    "curl -u user:'SECRET'": _Rule(("curl", "wget"), before_value=rf"""{_USER_OPTION}[^\s:'"]*:(?=\$?['"])"""),
    "curl --cookie name=SECRET": _Rule(
        ("curl",), before_value=rf"\bcurl{_ARGUMENTS}(?:-[a-zA-Z]*b|--cookie)(?:=|{SPACE})(?=[^\s=]{{1,100}}=)"
    ),
    "curl -u user:SECRET": _Rule(("curl", "wget"), pattern=rf"""({_USER_OPTION}['"]?[^\s:'"]*:)[^\s'"]+"""),
    "curl -u SECRET:": _Rule(("curl",), pattern=rf"""({_USER_OPTION}['"]?)[^\s:'"$]+(?=:(?:[\s'"]|\Z))"""),
    "mysql -pSECRET": _option("mysql mariadb 7z rar unrar", "-p"),
    "sshpass -p SECRET": _option("login sshpass mongo twine cqlsh rabbitmqadmin cypher-shell", f"-p(?:{SPACE})?"),
    "sqlcmd -P SECRET": _option("sqlcmd bcp zip unzip mosquitto_ ipmitool ssh-keygen", f"-P(?:{SPACE})?"),
    "-p SECRET, if it has letters of both cases and a digit": _Rule(
        (" -p ",),
        before_value=(
            r"""(?<!mkdir)(?<!cp) -[pP] (?=['"]?"""
            r"(?=\S{0,40}\d)(?=\S{0,40}[a-z])(?=\S{0,40}[A-Z])[^\s/.:=]{7,40}(?!\S))"
        ),
    ),
    "mc alias set NAME URL USER SECRET": _option("alias", rf"set(?:{SPACE}\S{{1,200}}){{3}}{SPACE}"),
    "snmpwalk -A SECRET": _option("snmp", f"-[AXc]{SPACE}"),
    "xfreerdp /p:SECRET": _option("xfreerdp", "/p:"),
    "text given as a file: <(echo SECRET)": _Rule(
        ("<(echo", "<(printf"), before_value=r"""<\((?:echo(?: -n)?+|printf(?: ['"]?%s['"]?)?+) """
    ),
    "ssh-keygen -N SECRET": _option("ssh-keygen", f"-N{SPACE}"),
    "redis-cli -a SECRET": _option("redis-cli valkey-cli", f"(?:-a|(?i:auth|requirepass)){SPACE}"),
    "openssl -k SECRET": _option("openssl", f"-(?:k|K|hmac){SPACE}"),
    "ldapsearch -w SECRET": _option("ldap", f"-[ws]{SPACE}"),
    "http -a user:SECRET": _option("http xh", f"-a{SPACE}", suffix="s?[ ]"),
    "smbclient -U user%SECRET": _option("smbclient rpcclient", r"-U ?[^\s%]{1,100}%"),
    "sqlplus user/SECRET": _option("sqlplus expdp impdp", r"\w{1,100}/"),
    "token with a well-known prefix, such as ghp_ or AKIA": _Rule(
        tuple(map(str.lower, TOKEN_PREFIXES)), pattern=rf"\b({_ANY_PREFIX})(?=[\w.-]{{0,60}}[\dA-Z])[\w.-]{{16,}}"
    ),
}


def mask(text: str) -> str:
    lower = text.lower()
    for rule in _RULES.values():
        for clue in rule.clues:
            if clue in lower:
                text = rule.mask(text)
                break
    return text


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
    quoted = re.compile(QUOTED)
    for outer in quoted.finditer(text):
        inner = quoted.finditer(text, outer.start() + 1, outer.end() - 1)
        for match in (outer, *inner):
            start, end = match.span()
            # Two apostrophes in ordinary prose look like quotes, but the second seldom ends a word.
            ends_a_word = text[end : end + 1] in " \t\n;&|<>),$"
            if ends_a_word and text[start] != "\\":
                ends[start + 1 : end] = [end - 1] * (end - start - 1)
    return ends
