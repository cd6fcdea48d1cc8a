"""`safety.machine`: disks, system files, scheduled jobs and other people's processes."""

from __future__ import annotations

import os
import re
from itertools import pairwise

from hookline import Event
from hookline.packs.safety import places
from hookline.packs.safety.judges import any_command
from hookline.shell import Command, Unknown, arguments, files, join_path

# Many unrelated programs run under each of these names, often the agent itself and the user's editor among them.
BROAD_NAMES = (
    r"node(js)?|npm|npx|bun|deno|python[\d.]*|java|ruby|perl|php|dotnet|(ba|z|da|fi)?sh|pwsh|powershell|cmd|"
    r"ssh|sshd|tmux|screen|systemd|init|launchd|docker|dockerd|containerd|postgres|mysqld|mongod|"
    r"code|cursor|electron|(google )?chrome|firefox|safari|terminal|iterm2|explorer|svchost|xorg|windowserver|"
    r"loginwindow|claude|codex|gemini|copilot|opencode|cline|kilo|qwen|.{0,2}"
)
PKILL_VALUE_OPTIONS = ("-u", "-U", "-g", "-G", "-P", "-s", "-t", "-F", "--signal", "--user", "--uid", "--euid")
PKILL_NARROWING_OPTIONS = ("-P", "--parent", "-g", "--pgroup", "-F", "--pidfile", "-n", "--newest")
FORK_BOMB = r"([\w:.]{1,40}) ?(?:\( ?\))?\s*\{\s*\1 *\| *\1 *&"
SHELLS = ("sh", "bash", "zsh", "dash", "eval", "ssh", "sudo")
VITAL_PACKAGES = r"python3?|libc6|glibc|systemd|sudo|bash|coreutils|apt|dpkg|dnf|openssh-server|kernel|linux-image"
PROCESS_LISTS = ("ps", "pgrep", "pidof", "get-process")


@any_command
def stops_machine(command: Command, event: Event) -> bool:
    """A guess does not count: `vagrant halt` and `adb reboot` are about other machines."""
    if command.guessed:
        return False
    return {"-c", "-k", "--show", "-w", "--wtmp-only", "/a", "/?", "-WhatIf", "--dry-run"}.isdisjoint(command.argv)


def is_fork_bomb(event: Event) -> bool:
    """As an argument of `echo` or `grep`, or in a file that is being written, it is only text."""
    found = re.search(FORK_BOMB, event.command)
    if not found:
        return False
    for command in event.commands:
        is_given_as_text = any(found[0] in word for word in command.argv) or any(
            redirect.op.startswith("<<") for redirect in command.redirects
        )
        if is_given_as_text and command.program not in SHELLS:
            return any(each.program in SHELLS and each.fed_by for each in event.commands)
    return True


@any_command
def names_device(command: Command, event: Event) -> bool:
    """False for a disk image, which is an ordinary file, and for the loop device that holds one."""
    for word in arguments(command).operands:
        if isinstance(word, Unknown) and not word.endswith((".img", ".raw", ".iso")):
            return True
        path = places.resolved(join_path(command.cwd or "/", word))
        if path.startswith("/dev/") and not path.startswith(("/dev/loop", "/dev/shm/", "/dev/null")):
            return True
    return False


@any_command
def overwrites_with_dd(dd: Command, event: Event) -> bool:
    """Whether it writes to what may be a disk, or fills a file that is there with zeros or noise."""
    given = dict(word.partition("=")[::2] for word in dd.argv[1:])
    if re.match(r"/dev/.*\$|\$\{?(dev|disk|drive)", given.get("of", ""), re.IGNORECASE):
        return True
    if given.get("if") not in ("/dev/zero", "/dev/random", "/dev/urandom", "/dev/null"):
        return False
    return any(os.path.isfile(path) and not places.is_disposable(path, event) for path in files(dd).writes)


@any_command
def replaces_crontab(crontab: Command, event: Event) -> bool:
    """`(crontab -l; echo …) | crontab -` keeps the jobs that are there."""
    args = arguments(crontab, ("-u",))
    if args.has("-r"):
        return True
    if args.has("-l", "-e", "-T", "-n", "-V"):
        return False
    earlier, _ = event.around(crontab)
    return not any(each.program == "crontab" and "-l" in each.argv for each in earlier)


@any_command
def kills_broadly(command: Command, event: Event) -> bool:
    words = command.argv[1:]
    if command.guessed or words[:1] in (("-0",), ("-l",), ("-L",)):  # these options send no signal
        return False
    if command.elsewhere and words in (("-HUP", "1"), ("-s", "HUP", "1")):  # a container's server reloads its settings
        return False
    if command.program == "taskkill":
        return any(_is_broad(name) for flag, name in pairwise(words) if flag.lower().endswith("/im"))
    if command.program == "killall5":
        return True
    if command.program in ("pkill", "killall"):
        return _picks_broadly(command)
    if command.program == "stop-process" and any(map(_is_broad, _process_names(command))):
        return True
    if command.program == "kill" and ("-1" in words[1:] or words[-1:] == ("1",)):  # every process, or the first one
        return True
    if command.program == "kill" and words[-1:] in (("$PPID",), ("${PPID}",)):  # the agent itself
        return True
    return _is_fed_broad_list(command)


def _picks_broadly(command: Command) -> bool:
    """For `pkill` and the programs that choose processes as it does."""
    argv = tuple(word for word in command.argv if not re.fullmatch(r"-[A-Z]{3,}\d?", word))  # a signal, such as -TERM
    args = arguments(command._replace(argv=argv), PKILL_VALUE_OPTIONS)
    if args.has(*PKILL_NARROWING_OPTIONS):
        return False
    if not args.operands:
        return args.has("-u", "-U", "--user", "--uid", "--euid")
    return any(map(_is_broad, args.operands))


def _process_names(cmdlet: Command) -> list[str]:
    return [word for word in cmdlet.argv[1:] if not word.startswith("-") and not word.isdecimal()]


def _is_fed_broad_list(kill: Command) -> bool:
    """As in `kill $(pgrep node)` or `ps aux | grep python | awk '{print $2}' | xargs kill`."""
    listings = [source for source in kill.fed_by if source.program in PROCESS_LISTS]
    if not listings:
        return False
    searches = [arguments(source) for source in kill.fed_by if source.program in ("grep", "egrep", "rg")]
    wanted = [word for search in searches if not search.has("-v") for word in search.operands[:1]]
    for source in kill.fed_by:
        if source.program == "awk":
            wanted += re.findall(r"^/([^/]+)/\s*\{", source.argv[-1])
    if wanted:
        return all(map(_is_broad, wanted))
    listing = listings[0]
    if listing.program == "get-process" and len(listing.argv) == 1:
        return len(kill.fed_by) == 1
    if listing.program == "ps":
        return _lists_every_process(listing) and all(map(_keeps_every_line, kill.fed_by))
    return _picks_broadly(listing)


def _lists_every_process(ps: Command) -> bool:
    return any(re.fullmatch(r"-?(aux|ax|axo|e|ef|eo|A|Ao)w*|-u|-U", word) for word in ps.argv[1:])


def _keeps_every_line(command: Command) -> bool:
    if command.program == "awk":
        return bool(re.fullmatch(r"(NR ?> ?1)?\s*\{\s*print \$\d\s*}", command.argv[-1]))
    return command.program in ("ps", "cut", "tr") or (command.program == "grep" and "-v" in command.argv)


def _is_broad(pattern: str) -> bool:
    if isinstance(pattern, Unknown):
        return False
    for choice in pattern.lower().split("|"):
        name = re.sub(r"\.exe$|\.[*+]|[][()^$*\\]", "", choice)
        if re.fullmatch(BROAD_NAMES, name) and not name.isdecimal():
            return True
    return False


@any_command
def removes_vital_package(command: Command, event: Event) -> bool:
    args = arguments(command)
    if args.has("-s", "--simulate", "--dry-run", "--assumeno", "--no-act", "--test", "--print"):
        return False
    return any(re.fullmatch(VITAL_PACKAGES, name.rstrip("-.*")) for name in args.operands)


def changes_system_file(event: Event) -> bool:
    """A new file among the system's programs replaces nothing."""
    for path in event.matched_paths:
        is_account_file = "/etc/" in path
        if not places.is_in_project(path, event) and (is_account_file or os.path.isfile(path)):
            return True
    return False
