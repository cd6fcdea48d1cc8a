"""Choose a name for an imported hook, from the script that it runs and that script's subcommand."""

import re
from collections.abc import Iterator

from hookline import hosts

_SCRIPT = r"([\w.-]+)\.(?:sh|bash|zsh|py|[mc]?js|[mc]?ts|rb|pl|php|go|ps1|cmd)\b"
# Words that start something else.
_STARTERS = {
    *("sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "deno", "bun", "tsx", "pwsh"),
    *("npx", "bunx", "uv", "uvx", "npm", "pnpm", "yarn", "pipx", "poetry", "run", "dlx", "exec", "env", "xargs", "go"),
    *("if", "then", "else", "fi", "while", "do", "done", "esac"),
}
# Commands that only prepare for the real one, so that neither they nor their arguments make a good name.
_PREPARING = {"cd", "cat", "jq", "read", "test", "[", "[[", "grep", "tr", "sed", "command", "export", "for", "case"}
_PREPARING |= {"true", "exit", "echo", "printf"}
_OPERATORS = (";", "&", "|", "(", ")")
# Names that say nothing without the folder that they are in.
_GENERIC_STEMS = {"index", "main", "cli", "hook", "hooks", "run", "__main__"}
_GENERIC_FOLDERS = {"", "bin", "dist", "build", "src", "lib", "scripts", "hooks"}
_AGENTS = {"claude-code", "copilot-cli", "gemini-cli", *hosts.NAMES}
_FILLERS = {"hook", "hooks", "run", *_AGENTS}
_MOST_SUBCOMMAND_WORDS = 2
_MOST_COMMENT_WORDS = 4


def name_for(command: str) -> str:
    """It leaves out the names of agents, so that the versions of one hook for several agents get the same name."""
    if command.startswith("# "):  # a program that is written into the settings, and says what it does
        return as_name("-".join(command.splitlines()[0].lower().split()[1 : _MOST_COMMENT_WORDS + 1]))
    return as_name("-".join(_name_parts(command)))


def _name_parts(command: str) -> list[str]:
    """The script or program, and then its subcommand."""
    all_words = _words(command)
    words = list(_without_preparing(all_words))
    scripts = [position for position, word in enumerate(words) if re.fullmatch(rf".*?{_SCRIPT}", word)]
    programs = [position for position, word in enumerate(words) if _may_be_program(word)]
    if not scripts and not programs:
        return [next((word for word in all_words if word.isalpha()), "hook")]
    position = scripts[-1] if scripts else programs[0]  # earlier scripts are mostly launchers for the last
    return [_stem(words[position]), *_subcommand(words[position + 1 :])]


def is_same_hook(command: str, other: str) -> bool:
    """A name such as "echo" or "jq" says too little."""
    name = name_for(command)
    return command == other or (name == name_for(other) and name not in _PREPARING)


def is_same_script(command: str, other: str) -> bool:
    """Versions for several agents may differ in their arguments. But `make lint` and `make test` are two hooks."""
    program = _name_parts(command)[0]
    if program != _name_parts(other)[0] or program in _PREPARING:
        return False
    is_told_its_agent = not _AGENTS.isdisjoint(_words(command))
    return is_told_its_agent or re.search(_SCRIPT, command) is not None


def as_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text).strip("-")[:60] or "hook"


def _words(command: str) -> list[str]:
    """Text in quotes that has spaces in it is a message or a program, and is left out unless it names a script."""

    def unquoted(quoted: re.Match[str]) -> str:
        text = quoted[0][1:-1]
        if re.search(r"\s", text) and not re.search(_SCRIPT, text):
            return " - "
        return text

    lines = [line for line in command.splitlines() if not line.lstrip().startswith("#")]
    noise = r"""\$\{[^}]*\}|\$\w+|\d?>+&?\s*[^\s;&|)'"]+|\b\w+="""
    without_variables = re.sub(noise, "", ";".join(lines))
    return re.findall(r"[;&|()]|[^\s;&|()'\"]+", re.sub(r"""'[^']*'|"[^"]*\"""", unquoted, without_variables))


def _without_preparing(words: list[str]) -> Iterator[str]:
    is_preparing = False
    for word in words:
        if word in _OPERATORS:
            is_preparing = False
        elif word in _PREPARING:
            is_preparing = True
        if not is_preparing:
            yield word


def _may_be_program(word: str) -> bool:
    if word.rpartition("/")[2] in _STARTERS:
        return False
    return re.fullmatch(r"[a-z][\w@./-]+|[\w@.~-]*/[\w@./-]+", word) is not None


def _stem(path: str) -> str:
    *folders, name = path.split("/")
    stem = re.sub(r"\.\w+$", "", name.partition("@")[0])
    telling = [folder for folder in folders if folder not in _GENERIC_FOLDERS and not folder.startswith((".", "~"))]
    if stem in _GENERIC_STEMS and telling:
        return telling[-1]
    return stem


def _subcommand(words: list[str]) -> list[str]:
    found: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("--") and following in _AGENTS:
            continue
        if word.startswith("--") and not found and word.removeprefix("--") not in _FILLERS:
            word = word.removeprefix("--")
        if not re.fullmatch(r"\d?[A-Za-z][\w:-]+", word):
            break
        if word.lower() not in _FILLERS:
            found.append(word)
    return found[:_MOST_SUBCOMMAND_WORDS]
