"""`safety.tokens`: mask tokens and private keys in a tool's result, and keep them and their masks out of files.

These hooks see nearly every call, so each starts with a quick search for plain text.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from hookline import Event, Verdict, ask, deny, git_root, lazy

TYPE_CHECKING = False  # Type checkers take this name to be true, and it saves importing `typing`.
if TYPE_CHECKING:
    from hookline.shell import Command

MASK_START = "[hookline masked "
MASK = re.escape(MASK_START) + r"[\w ]+ [\da-f]{6}\]"
# After an edit, these give a hook the whole file, but show the model none of it.
HIDE_EDITED_FILE = ("claude",)
# What these write to a file comes from their arguments.
TEXT_PROGRAMS = ("echo", "printf", "sed", "gsed", "perl", "awk", "jq", "yq")

# Few calls need these.
_find_secrets = lazy("hookline", "find_secrets")
_run_git = lazy("hookline", "run_git")
_sha256 = lazy("hashlib", "sha256")
_text_of = lazy("hookline.packs.safety.secrets", "text_of")


def mask_result(event: Event) -> Verdict | None:
    if event.tool_kind == "write" and event.host in HIDE_EDITED_FILE:
        return None
    # As JSON, every text in the result is searched at once, and the result keeps its shape.
    text = json.dumps(event.tool_response or event.error, ensure_ascii=False)
    # The model already knows a token that it wrote itself.
    found = {secret: kind for secret, kind in _find_secrets(text).items() if secret not in str(event.tool_input)}
    if not found:
        return None
    for secret in sorted(found, key=len, reverse=True):  # one may be a part of another
        text = text.replace(secret, _mask(secret, found[secret]))
    for_model = (
        f"Where a result shows {MASK_START}…], the original has a secret. The original is unchanged. Never copy the "
        "mask into a file or a command: edit around that text, or use a command that does not print it."
    )
    kinds = ", ".join(dict.fromkeys(found.values()))
    for_user = f"Hookline: the result of this {event.tool_name} call has secrets in it ({kinds})."
    return Verdict(output=json.loads(text), context=(for_model,), warnings=(for_user,))


def _mask(secret: str, kind: str) -> str:
    """The digits let the model tell whether two secrets are the same."""
    return f"{MASK_START}{kind} {_sha256(secret.encode()).hexdigest()[:6]}]"


def check_call(event: Event) -> Verdict | None:
    text = event.command or event.content
    if not text and event.tool_kind == "mcp":
        text = json.dumps(event.tool_input)
    if MASK_START in text and _has_new_mask(text, event):
        return deny(
            f"This call contains {MASK_START}…], which only stands for a secret that you were not shown. Writing it "
            "would destroy the real value. Make a smaller edit that leaves that text alone, or copy the file with a "
            "command. In notes, describe the secret in other words."
        )
    if not event.writes:
        return None
    for secret, kind in _find_secrets(text).items():
        for path in _files_given(secret, event):
            if secret not in _text_of(path) and _could_be_committed(path, event):
                return ask(
                    f"This writes a secret ({kind}) into {path}, which git does not ignore, so it could be committed. "
                    "Keep it in a file that is listed in .gitignore, or read it from an environment variable."
                )
    return None


def _has_new_mask(text: str, event: Event) -> bool:
    """A mask that is really in the file, as in a saved conversation, may be written back."""
    old_text = "".join(map(_text_of, event.paths))
    return any(mask not in old_text for mask in re.findall(MASK, text))


def _files_given(secret: str, event: Event) -> Iterator[str]:
    """The files that the call writes the secret into. `curl -H TOKEN -o FILE` only uses it."""
    yield from (path for path, is_written in event.named_files.items() if is_written)
    for command, touched in zip(event.commands, event.touched, strict=True):
        passes_input_on = command.program in ("cat", "tee", "sponge", *TEXT_PROGRAMS)
        sources = (command, *command.fed_by) if passes_input_on else (command,)
        if any(_prints(source, secret, event) for source in sources):
            yield from touched.writes


def _prints(command: Command, secret: str, event: Event) -> bool:
    if secret in command.source:
        return True
    if command.program in TEXT_PROGRAMS and any(secret in word for word in command.argv):
        return True
    if command.program not in ("cat", "tee"):
        return False
    return any(secret in _given_text(op, target, event.command) for op, target in command.redirects)


def _given_text(operator: str, target: str, line: str) -> str:
    """The text of a here-string, or of each heredoc with this delimiter."""
    if operator == "<<<":
        return target
    if operator not in ("<<", "<<-"):
        return ""
    name = re.escape(target)
    return "\n".join(re.findall(rf"(?s)<<-?[ \\'\"]*{name}[^\n]*(.*?)(?:\n\t*{name}(?!\w)|\Z)", line))


def _could_be_committed(path: str, event: Event) -> bool:
    real_path = os.path.realpath(path)
    root = git_root(real_path)
    if not root or ".git" in real_path.split(os.sep):
        return False
    answer = _run_git(root, "check-ignore", "--quiet", "--", real_path, timeout=event.timeout)
    return bool(answer.code != 0)  # a tracked file never counts as ignored
