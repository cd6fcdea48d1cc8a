"""`safety.secrets`: reading a secret file, which would show its values to the model and put them in the transcript."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from hookline import Event, Globs, HooklineError, Verdict, deny, find_secrets, git_root, is_inside, lazy, work_dir
from hookline.packs.safety.judges import files_of
from hookline.packs.safety.secret_hooks import SECRET_FILES
from hookline.packs.safety.shown import (
    GREP_QUIET_FLAGS,
    GREPS,
    TERMINAL_TARGETS,
    as_grep,
    feeds,
    lines_left,
    matching,
    prints_only_names,
    prints_only_start,
    prints_only_structure,
)
from hookline.shell import Arguments, Command, Unknown, arguments, files, join_path, workdir

SECRETS = Globs(SECRET_FILES)
# A glob picks out secret files if it fits one of the first names, and none of the second.
TYPICAL_SECRET_NAMES = (".env", ".env.local", ".env.production", "id_rsa", "id_ed25519", "key.pem")
TYPICAL_OTHER_NAMES = (".gitignore", ".eslintrc", "main.py", "Makefile", "index.js", "README.md")
# An unknown tool with one of these words in its name does not show the file that it is given.
NON_SHOWING_VERBS = {"write", "edit", "create", "append", "insert", "replace", "update", "delete", "remove", "save"}
NON_SHOWING_VERBS |= {"list", "ls", "stat", "info", "exists"}
# Their Grep tool prints lines only when it is asked to.
NAMES_ONLY_BY_DEFAULT = ("claude", "copilot", "cursor", "codebuddy", "droid")
GIT_TIMEOUT = 4  # seconds
MAX_READ = 1_000_000  # bytes of a secret file
NON_PRINTING_PROGRAMS = ("source", ".", "wc", "cmp", "stat")  # they use a file without showing its contents
SHOW_WHAT_THEY_WRITE = ("tee", "vi", "vim", "nvim", "nano")
GIT_DIFF_SUMMARY_FLAGS = ("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--quiet")
# The commands in a loop such as `while read line; do export "$line"; done < .env`.
EXPORT_LOOP_PROGRAMS = ("read", "export", "[", "[[", "test", "continue")
# What these read goes to their standard output and nowhere else.
FILTERS = ("cat", "grep", "egrep", "rg", "sed", "awk", "cut", "tr", "sort", "head", "tail", "xargs")

ASSIGNMENT = r"^\s*(?:export\s+)?(\w+)\s*="

# A line that names its value, in a .env, INI, YAML or JSON file. Any other line may be a secret by itself.
SETTING = r"""\s*(?:export |- )?["']?[\w./:@-]+?["']?\s*(?:=|:\s|:$)\s*(?P<value>.*)"""
NO_VALUE = r"\s*(?:\[[\w .-]+\]|[][{},]*)\s*"  # a section's heading, or only brackets
# Where a file cannot be read, only a search for such names is taken to be harmless.
HARMLESS_NAME = r"\^?(?:[A-Z_]*_)?(?:PORT|HOST|ENV|DEBUG|LEVEL|MODE|REGION)=?"
# Files with these endings are often public, as a certificate is, so they are judged by what they hold.
KEY_ENDINGS = (".pem", ".key", ".p8", ".ovpn")
NAMED_AFTER_SSH_KEY = r"id_(rsa|dsa|ecdsa|ed25519).+"  # it may be a copy of one, or a test
SETTINGS_ENDINGS = (".npmrc", ".tfvars", ".dev.vars", "account.json", "gradle.properties", "settings.xml")
LOGIN_FOLDERS = ("~/.aws", "~/.azure", "~/.config/gcloud", "~/.config/gh", "~/.docker", "~/.gnupg", "~/.kube")
# Projects commit files with these names too, as templates or with values for tests.
OFTEN_COMMITTED = (
    r".+\.env|\.envrc|.*kubeconfig|(credentials|client_secret.*|.*adminsdk.*|.*\.tfvars)\.json|"
    r"secrets\.(json|ya?ml|toml)|\.env[-_~].*|\.htpasswd"
)
# If such a file cannot be read, as on another machine, only its name can tell.
TELLING_NAME = r"(?!.*(example|sample|template|test)).*(secret|credentials|kubeconfig|adminsdk|prod|passwd|\.env[-_~])"

_run_git = lazy("hookline", "run_git")  # it imports subprocess, which is slow, and few calls need it


def check_paths(event: Event) -> Verdict | None:
    """Check a call that names a secret file."""
    for path in event.matched_paths:
        if not holds_secrets(path):
            continue
        if path in event.named_files and _tool_may_show_files(event) and not _is_harmless_search(path, event):
            return refuse(path)
        if any(shows_secret(command, event, path) for command in event.matched_commands):
            return refuse(path)
    return None


def check_prompt(event: Event) -> Verdict | None:
    """Check a prompt such as "see @.env", for which the agent reads the file with no tool call."""
    for path in filter(holds_secrets, event.matched_paths):
        return deny(
            f"This prompt was not sent, because it would give the model {path}, which contains secrets. "
            "Send it again without the @ before the name, or paste only the lines that are safe to share."
        )
    return None


def copies_login_folder(event: Event) -> bool:
    folders = {os.path.normpath(os.path.expanduser(folder)) for folder in LOGIN_FOLDERS}
    return any(not folders.isdisjoint(files(command).reads) for command in event.matched_commands)


def holds_secrets(path: str) -> bool:
    """Whether a file that has the name of a secret is one."""
    name = os.path.basename(path).lower()
    if name.endswith("account.json") and not os.path.isfile(path):  # as on another machine
        return True
    if name.endswith(SETTINGS_ENDINGS) and not is_inside(path, os.path.expanduser("~/.npmrc")):
        return _has_named_secret(path)
    if re.fullmatch(OFTEN_COMMITTED, name) and not _is_login_file(path):
        if not os.path.isfile(path):
            return bool(re.match(TELLING_NAME, name))
        has_secret = name == ".htpasswd" or _has_named_secret(path)
        return has_secret and _git_status(path, "check-ignore", "--quiet") != 1
    if name.startswith(".env.") and os.path.isfile(path):  # such as a committed `.env.test`
        has_secret = any(map(may_be_secret, text_of(path).splitlines()))
        return has_secret or _git_status(path, "ls-files", "--error-unmatch") != 0
    if re.fullmatch(NAMED_AFTER_SSH_KEY, name) and os.path.isfile(path) and ".ssh" not in path:
        return "PRIVATE KEY" in text_of(path)
    if not name.endswith(KEY_ENDINGS):
        return True
    if not os.path.isfile(path):
        return "priv" in name or ("key" in name and "pub" not in name)
    text = text_of(path)
    is_bare_key = name.endswith(".key") and re.fullmatch(r"[\w+/=-]{32,}\s*", text)  # such as Rails' master.key
    return "PRIVATE KEY" in text or "SECRET-KEY" in text or bool(is_bare_key)


def _has_named_secret(path: str) -> bool:
    kinds = find_secrets(text_of(path), guess=True).values()
    return any(kind != "random text" for kind in kinds)  # the ids of cloud resources are random too


def _is_login_file(path: str) -> bool:
    """As ~/.pulumi/credentials.json is."""
    folder = os.path.dirname(path)
    return os.path.basename(folder).startswith(".") and os.path.dirname(folder) == os.path.expanduser("~")


def _git_status(path: str, *question: str) -> int | None:
    """The exit status of a git command about the file. None outside a repository, or if git gives no answer."""
    root = git_root(path)
    if not root:
        return None
    try:
        return int(_run_git(root, *question, "--", path, timeout=GIT_TIMEOUT).code)
    except HooklineError:
        return None


def may_be_secret(line: str) -> bool:
    """Whether a line of a secret file may hold a secret. `PORT=3000` does not."""
    if find_secrets(line, guess=True):
        return True
    if line.lstrip().startswith("#") or re.fullmatch(NO_VALUE, line):
        return False
    setting = re.fullmatch(SETTING, line)
    if not setting or setting["value"] == "=":  # base64 may end in ==
        return True
    value = setting["value"].partition(" #")[0]
    return bool(re.search(r"\w[!#%^&*]|[!#%^&*]\w|(?i:hooks?[./])", value))  # as in a password or a webhook's URL


def _is_harmless_search(path: str, event: Event) -> bool:
    """Whether the agent's Grep tool would show only harmless lines of the file."""
    lines = text_of(path).splitlines()
    return event.tool_name == "Grep" and bool(lines) and not any(map(may_be_secret, grepped_by_tool(lines, event)))


def tool_prints_lines(event: Event) -> bool:
    default_mode = "files_with_matches" if event.host in NAMES_ONLY_BY_DEFAULT else "content"
    return bool(event.tool_input.get("output_mode", default_mode) == "content")


def grepped_by_tool(lines: Sequence[str], event: Event) -> list[str]:
    """The lines that the agent's Grep tool would print."""
    given = event.tool_input
    if not tool_prints_lines(event):
        return []
    regex = str(given.get("pattern") or "")
    if not regex or given.get("multiline"):
        return list(lines)
    if given.get("-i") or event.host not in NAMES_ONLY_BY_DEFAULT:  # some of the other agents always ignore case
        regex = f"(?i){regex}"
    found = matching(lines, regex)
    if found and any(given.get(key) for key in ("-A", "-B", "-C", "context", "before", "after")):
        return list(lines)
    return found


def _shows_only_harmless_lines(command: Command, secret: str, event: Event) -> bool:
    is_grep = as_grep(command) is not None
    if not is_grep and command.program not in ("cat", "sort"):
        return False
    lines = text_of(secret).splitlines()
    if command.elsewhere or not lines or secret in event.writes:
        return _searches_harmless_names(command)
    left = lines_left(lines, command, event)
    is_search = is_grep or len(left) < len(lines)
    return is_search and not any(map(may_be_secret, left))


def _searches_harmless_names(command: Command) -> bool:
    args = arguments(command)
    if command.program not in GREPS or not args.operands or any(name not in ("-E", "-n") for name, _ in args.flags):
        return False
    names = re.sub(r"[()\\]", "", args.operands[0]).split("|")
    return all(re.fullmatch(HARMLESS_NAME, name) for name in names)


def _is_unknown_to_git(command: Command, secret: str, event: Event) -> bool:
    """Whether this is `git diff` or `git log` of a file that was never added, of which they show nothing."""
    args = arguments(command)
    root = git_root(secret)
    if command.program != "git" or args.operands[:1] not in (("diff",), ("log",)) or command.elsewhere or not root:
        return False
    # Outside its work tree, `git diff` compares any two files.
    folder = workdir(command) or "/"
    paths = [os.path.normpath(join_path(folder, word)) for word in args.operands]
    if args.has("--no-index") or not all(is_inside(path, root) for path in paths):
        return False
    for question in ["ls-files"], ["rev-list", "-1", "--all"]:
        answer = _run_git(root, *question, "--", secret, timeout=event.timeout)
        if answer.code or answer.stdout:
            return False
    return True


def text_of(path: str) -> str:
    """It is empty for what cannot be read, and for a pipe or a device, where reading could wait for ever."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_READ)
    except OSError:
        return ""


def _tool_may_show_files(event: Event) -> bool:
    if event.tool_kind not in ("mcp", "other"):
        return event.tool_kind != "write"
    words = re.findall("[A-Z]?[a-z]+", event.tool_name.rpartition("__")[2])
    verbs = {word.lower() for word in words}
    return "read" in verbs or verbs.isdisjoint(NON_SHOWING_VERBS)


def refuse(name: str) -> Verdict:
    return deny(
        f"{name} contains secrets, which must not enter this conversation. Read an example file, "
        "check that a key exists with `grep -q`, or ask the user."
    )


def secret_picked_by(glob: str, event: Event) -> str | None:
    """The path of a secret file that the glob picks out: `.env*` and `*.pem` pick one out, and `*` does not."""
    name_glob = os.path.basename(glob)
    if glob.startswith("!") or any(fnmatchcase(name, name_glob) for name in TYPICAL_OTHER_NAMES):
        return None
    names = [name for name in TYPICAL_SECRET_NAMES if fnmatchcase(name, name_glob)]
    for name in *names, name_glob.replace("*", ""):
        path = os.path.join(event.cwd, name)
        if name and SECRETS.match(path) and holds_secrets(path):
            return path
    return None


def shows_secret(command: Command, event: Event, secret: str) -> bool:
    """Whether the command reads the secret file in a way that may expose its values."""
    touched = files_of(command, event)
    if not any(is_inside(secret, path) for path in touched.reads):
        return False
    if _is_printed_as_variable(command, secret, event):
        return True
    if _prints_no_values(command, touched.reads) or _is_in_export_loop(command, event):
        return False
    if _shows_only_harmless_lines(command, secret, event) or _is_unknown_to_git(command, secret, event):
        return False
    if touched.writes:
        return command.program in SHOW_WHAT_THEY_WRITE or not all(
            _is_safe_place(path, secret, event) for path in touched.writes
        )
    return command.program not in FILTERS or is_output_shown(command, touched.reads, event)


def _is_printed_as_variable(loader: Command, secret: str, event: Event) -> bool:
    """For a line such as `source .env; echo $KEY`."""
    after = _commands_after(loader, event)
    if loader.program not in ("source", ".") and not any(_loads(each, loader) for each in after):
        return False
    lines = text_of(secret).splitlines()
    names = "|".join(re.findall(ASSIGNMENT, "\n".join(filter(may_be_secret, lines)), re.MULTILINE))
    if not names:
        return False
    for command in after:
        words = " ".join(command.argv[1:])
        if command.program in ("echo", "printf"):
            prints = bool(re.search(rf"\$({names})\b|\$\{{({names})(:?-[^}}]*)?\}}", words))
        else:
            prints = command.program in ("env", "printenv") and bool(re.fullmatch(f"|{names}", words))
            prints = prints and (bool(words) or any(map(may_be_secret, lines_left(lines, command, event))))
        if prints and _reaches_the_model(command, event):
            return True
    return False


def _loads(command: Command, reader: Command) -> bool:
    return command.program in ("export", "eval") and feeds(reader, command)


def _reaches_the_model(printer: Command, event: Event) -> bool:
    """It does not if it goes to a file, or to a program that uses it, as in `echo $KEY | docker login`."""
    if printer.silenced or files(printer).writes:
        return False
    consumers = [each for each in _commands_after(printer, event) if feeds(printer, each)]
    return all(each.program in FILTERS and not _prints_no_values(each, ()) for each in consumers)


def is_output_shown(command: Command, reads: Sequence[str], event: Event) -> bool:
    return not (command.silenced or _is_output_hidden(command, reads, event))


def _is_safe_place(path: str, secret: str, event: Event) -> bool:
    """Whether a copy stays protected, and stays beside the original or in the project, as in `cp .env .env.bak`."""
    if is_inside(path, secret):  # in a folder such as ~/.ssh, or the same file
        return True
    if not SECRETS.match(path):
        return False
    folder = os.path.dirname(path)
    if folder == os.path.dirname(secret):
        return True
    return is_inside(path, work_dir(event.project_dir, folder))


def _prints_no_values(command: Command, reads: Sequence[str]) -> bool:
    if command.program in NON_PRINTING_PROGRAMS:
        return True
    args = arguments(command)
    if command.program in ("grep", "rg") and args.has(*GREP_QUIET_FLAGS):
        return True
    if prints_only_structure(command.program, args):
        return True
    if command.program == "git":
        return _is_diff_summary(args)
    if command.program == "openssl":
        return _prints_no_private_key(args)
    only_env_files = all(os.path.basename(path).startswith(".env") for path in reads)
    if not only_env_files or not (prints_only_names(command.program, args) or prints_only_start(command.program, args)):
        return False
    return command.program in ("grep", "rg") or not any(map(_has_value_of_several_lines, reads))


def _has_value_of_several_lines(path: str) -> bool:
    """Its later lines have no name to keep, so `cut` and the like would print them whole."""
    lines = [line.strip() for line in text_of(path).splitlines()]
    return any(line and not line.startswith("#") and "=" not in line for line in lines)


def _prints_no_private_key(openssl: Arguments) -> bool:
    if openssl.has("-out", "-pubin", "-nokeys"):
        return True
    return openssl.has("-pubout", "-noout", "-RSAPublicKey_out") and not openssl.has("-text")


def _is_diff_summary(args: Arguments) -> bool:
    if args.operands[:1] != ("diff",):
        return False
    return args.has(*GIT_DIFF_SUMMARY_FLAGS) and not args.has("-p", "-u", "--patch")


def _is_in_export_loop(command: Command, event: Event) -> bool:
    """The commands of one loop all have the loop's redirection, so an `export` with the same one is in this loop."""
    if command.program not in EXPORT_LOOP_PROGRAMS:
        return False
    return any(other.program == "export" and other.redirects == command.redirects for other in event.commands)


def _is_output_hidden(reader: Command, reads: Sequence[str], event: Event) -> bool:
    """Follow the reader's output along its pipeline. It is hidden if it ends in variables or is never printed."""
    for stage, next_stage in pairwise([reader, *_commands_after(reader, event)]):
        if any(redirect.target in TERMINAL_TARGETS for redirect in stage.redirects):
            return False
        if not feeds(reader, next_stage):
            return _is_assigned_and_not_printed(reader, next_stage, event)
        if next_stage.program in ("export", "env", "eval"):
            return _is_loaded_into_environment(reader, next_stage)
        if _prints_no_values(next_stage, reads):
            return _is_only_consumer(reader, next_stage, event)
        if next_stage.program not in FILTERS or files(next_stage).writes:
            return False
    return False


def _is_assigned_and_not_printed(reader: Command, assigner: Command, event: Event) -> bool:
    """For a line such as `KEY=$(grep KEY .env) make`."""
    # `env` also lists the variables that were exported earlier in the line. Only the new ones count.
    new_values = [value for _, value in set(assigner.env) - set(reader.env)]
    if not _is_substituted_in(reader, new_values) or assigner.program in ("env", "printenv"):
        return False
    printers = ("echo", "printf", *FILTERS)
    return not any(each.program in printers and feeds(reader, each) for each in _commands_after(assigner, event))


def _is_loaded_into_environment(reader: Command, loader: Command) -> bool:
    """For a line such as `export $(cat .env | xargs)`."""
    if loader.program == "env" and _env_prints_variables(loader):
        return False
    return _is_substituted_in(reader, loader.argv)


def _env_prints_variables(env: Command) -> bool:
    """`env` prints the variables when its last word is not another command to run."""
    last_word = env.argv[-1]
    if isinstance(last_word, Unknown) and last_word.endswith((")", "`")):
        return True
    return last_word in ("env", "printenv") or "=" in last_word


def _is_only_consumer(reader: Command, consumer: Command, event: Event) -> bool:
    """False for a line such as `cat .env | { grep -q A; cat; }`, where a second command reads the same pipe."""
    if consumer.program in ("source", "."):
        return True
    for command in _commands_after(consumer, event):
        if not feeds(reader, command):
            break
        if not feeds(consumer, command):
            return False
    return True


def _commands_after(command: Command, event: Event) -> Sequence[Command]:
    _, after = event.around(command)
    return after


def _is_substituted_in(command: Command, words: Iterable[str]) -> bool:
    """Whether one of the words runs the command, as `$(cat .env)` runs `cat`."""
    return any(isinstance(word, Unknown) and re.search(rf"\b{command.program}[\s<]", word) for word in words)
