"""The scripts that only print. Each language can also write files, run programs or show the environment."""

import re
from collections.abc import Callable

_JQ_WORDS = """add all and any arrays as ascii_downcase ascii_upcase booleans capture catch ceil contains del elif else
    empty end endswith first flatten floor from_entries fromdate fromjson group_by gsub has if in index indices inside
    join keys keys_unsorted last length limit ltrimstr map map_values match max max_by min min_by not null numbers
    objects or paths range recurse reduce reverse round rtrimstr scalars scan select sort sort_by split startswith
    strings sub test then to_entries todate tojson tonumber tostring true false try type unique unique_by values
    with_entries @base64 @base64d @csv @json @text @tsv @uri"""
_JQ_FUNCTIONS = frozenset(_JQ_WORDS.split())
_JQ_TOKEN = re.compile(r"\s+|\.[A-Za-z_]\w*|\$[a-z]\w*|[0-9]+|(?P<name>@?[A-Za-z_]\w*)|[][(){}.,:;|?<>=!+*/%\"-]")
_JQ_STRING_PART = re.compile(r'(?:[^"\\]|\\[^(])*+("|\\\()')


def _regex(delimiter: str) -> str:
    """Versions disagree on whether a delimiter inside brackets ends the expression, so none may stand there."""
    brackets = rf"\[\^?+(?:[^][\\\n{delimiter}]|\[:[a-z]+:\])++\]"
    return rf"(?:[^[\\\n{delimiter}]|\\[^\nc]|{brackets})*+"


def _substitution(delimiter: str) -> str:
    replacement = rf"(?:[^\\\n{delimiter}]|\\[^\nc])*+"
    return rf"s[{delimiter}]{_regex(delimiter)}[{delimiter}]{replacement}[{delimiter}][gpI0-9]*"


def _is_harmless_sed(script: str) -> bool:
    """Printing, deleting and substituting, at any addresses."""
    address = rf"(?:\+?[0-9]+|\$|/{_regex('/')}/)"
    action = "|".join(["[pdq=]", *map(_substitution, "/|#,@")])
    command = rf" *(?:{address}(?:,{address})?)? *!?(?:{action}) *"
    return bool(re.fullmatch(rf"{command}(?:;{command})*;?", script))


_AWK_WORDS = """BEGIN END FILENAME FNR FS NF NR OFS ORS RLENGTH RSTART else exit gsub if in index int length match
    next print printf split sprintf sub substr tolower toupper
    add added count counts del deleted file files flag found key last line lines max min name prev seen size sum
    total"""
_AWK_NAMES = frozenset(_AWK_WORDS.split())
_AWK_TOKEN = re.compile(
    r"""[ \t\n]+|"(?:[^"\\\n]|\\[nt"\\])*"|for\ ?\([a-z]\ in\ (?:[a-z]|counts?|seen|sum|total)\)
    |[0-9]+(?:\.[0-9]+)?(?![\w.])|(?P<name>[A-Za-z_]\w*)|&&|\|\||[][(){},;$<>=!~+*/%?:-]""",
    re.VERBOSE,
)
_AWK_REGEX = re.compile(f"/(?!=){_regex('/')}/")
_BEFORE_AWK_REGEX = ("", "(", ",", "~", "!", "&&", "||", "{", "}", ";")


def _is_harmless_awk(script: str) -> bool:
    """Only listed names, no pipe, and no `>` in a `print`. A `/` may stand only where every awk reads it alike."""
    previous, position, is_printing = "", 0, False
    while position < len(script):
        is_regex = script[position] == "/" and previous in _BEFORE_AWK_REGEX
        token = (_AWK_REGEX if is_regex else _AWK_TOKEN).match(script, position)
        if not token:
            return False
        position, text = token.end(), token[0]
        if token.lastgroup == "name" and text not in _AWK_NAMES and not re.fullmatch("[a-z]", text):
            return False
        if text == "/" and not re.fullmatch(r"[0-9.]+|[a-z]|NR|sum|total|count|size", previous):
            return False
        if text == ">" and is_printing:
            return False
        is_printing = text in ("print", "printf") or (is_printing and text not in (";", "}"))
        previous = text.strip(" \t") or previous
    return True


def _is_harmless_jq(script: str) -> bool:
    """Only listed functions. Others show the environment (`env`, `$ENV`) or load files (`import`)."""
    open_brackets = [""]
    previous, position = "", 0
    while position < len(script):
        in_string = open_brackets[-1] == '"'
        token = (_JQ_STRING_PART if in_string else _JQ_TOKEN).match(script, position)
        if not token:
            return False
        position, text = token.end(), token[0]
        if in_string and token[1] == '"':
            open_brackets.pop()
        elif in_string:
            open_brackets.append("(")
        elif text in ("(", "[", "{", '"'):
            open_brackets.append(text)
        elif text in (")", "]", "}"):
            if open_brackets.pop() + text not in ("()", "[]", "{}"):
                return False
        elif token["name"] and text not in _JQ_FUNCTIONS:
            # Between `if` and `end`, a comma in braces starts no key. `env` is the one name that could do harm there.
            is_key = open_brackets[-1] == "{" and previous in ("{", ",") and text != "env"
            if not is_key:
                return False
        previous = text.strip() or previous
    return open_brackets == [""]


def _is_harmless_printf(script: str) -> bool:
    """In a shell's own printf, `%n` sets a variable, and `%d` can. An escape by number could spell either."""
    return bool(re.fullmatch(r"(?:[^%\\]|%%|%-?[0-9]{0,3}s|\\[nt\\])*", script))


LANGUAGES: dict[str, Callable[[str], bool]] = {
    "awk": _is_harmless_awk,
    "jq": _is_harmless_jq,
    "pattern": lambda pattern: True,
    "printf": _is_harmless_printf,
    "sed": _is_harmless_sed,
}
