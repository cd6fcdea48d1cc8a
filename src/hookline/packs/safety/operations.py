"""Judges for the rules on infrastructure: would a matched command really act, and on something that matters?"""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookline import Event
from hookline.packs.safety import targets
from hookline.shell import Command, Unknown, arguments

# With one of these, in any letter case, a command only says what it would do.
REHEARSAL_FLAGS = {"--dry-run", "-dry-run", "--dryrun", "--dry_run", "--what-if", "-whatif", "--preview-only"}
REHEARSAL_FLAGS |= {"--pretend", "--validate-only", "--generate-cli-skeleton", "--help", "-help"}
# These run anything, so an unknown argument is no sign that they delete something.
GENERAL_PROGRAMS = {"python", "python3", "node", "php", "mvn", "mvnw", "gradle", "gradlew", "rake", "mix", "dotnet"}
# A match that may be chance counts only if the line has one of these. A test checks that every pattern has one.
DESTRUCTIVE_WORDS = (
    r"(?i)delet|destroy|drop|remove|reset|purge|prune|fresh|flush|wipe|clean|clear|trunc|terminate|uninstall|unpublish|"
    r"yank|undo|revert|retire|forget|expire|force|apply|load|replace|replant|loss|restore|rollback|unset|disable|"
    r"revoke|release|drain|nuke|undeploy|backup|state|import|preview|complete|visibility|copy|taint|undefine|"
    r"register|close|downgrade|stop|approve|trim|decommission|assassinate|compact|recreate|deprovision|leave|backtrack|"
    r"rebuild|reimage|suspend|unlink|untag|push|seal|transfer|deprecate|empty|overwrite|tear_down|d:[dsf]:[dl]|"
    r"format|dedupe|move|kill|install|NoExecute|database:set|protection|expiration|cancel|finalizers|sql.create|"
    r"detach|deallocate|maintenance|Administrator|renew|regenerate|set-iam-policy|seek|retention|public|private|"
    r"all\w*Users|--yes|"
    r"\b(rm|rmr|rb|mv|gc|si|del|down|zero|sync|rsync|run-all|0)\b|-[acdrfy]\b|--all"
)
DELETING_VERBS = (
    r"(batch-|bulk-)?(delete|destroy|purge|terminate)(-batch|-store|-instances|-selective|-scope|-space|-org|-service)?|"
    r"delete-(all|now|version|revision|machines)|remove|rm|del|empty-store|Delete[A-Z]\w+"
)
# A word after one of these is a name or a topic, and not a verb.
OTHER_VERBS = {"help", "find", "list", "describe", "show", "get", "create", "update", "set", "ssh", "read", "search"}
OTHER_VERBS |= {"deploy", "call", "execute", "tail", "run", "exec", "local", "shell", "add", "new", "put", "init"}
OTHER_VERBS |= {"serve"}
# The first word of these programs is a product, even if it looks like a verb, as in `gcloud run` and `az search`.
PRODUCTS = {("gcloud", "run"), ("gcloud", "deploy"), ("az", "search"), ("oci", "search"), ("eas", "update")}
# These groups of commands change only this machine's settings, or something that is easy to make again.
HARMLESS_GROUPS = {"config", "context", "auth", "components", "extension", "cache", "tag", "cdn", "plugin", "plugins"}
HARMLESS_GROUPS |= {"buildpacks", "target", "accounts", "skills", "mcp", "profile", "migrate"}


def takes_effect(event: Event) -> bool:
    return any(not targets.is_throwaway(command, event) for command in effective_commands(event))


def effective_commands(event: Event) -> Iterator[Command]:
    """The matched commands, without dry runs and those that match only by a stretch."""
    for command in event.matched_commands:
        if is_rehearsal(command):
            continue
        if _may_match_by_chance(command) and not re.search(DESTRUCTIVE_WORDS, _all_words(command, event)):
            continue
        yield command


def is_rehearsal(command: Command) -> bool:
    if command.argv[-1:] == ("-h",):  # earlier in the line, it may name a host
        return True
    if command.program == "aws" and command.argv[3:] == ("help",):
        return True
    for word in command.argv[1:]:
        if word == "--":
            break
        name, _, value = word.lower().partition("=")
        if name in REHEARSAL_FLAGS and value not in ("false", "none", "0") and not isinstance(word, Unknown):
            return True
    return False


def _may_match_by_chance(command: Command) -> bool:
    """In `vercel --token $T` or `python $SCRIPT $ARG`, an unknown word stands where a subcommand could."""
    if isinstance(command.program, Unknown):
        return True
    unknown = [word for word in arguments(command).operands[:2] if isinstance(word, Unknown)]
    if unknown and command.program in GENERAL_PROGRAMS:
        return True
    return bool(unknown) and all(_follows_option(word, command) for word in unknown)


def _follows_option(word: str, command: Command) -> bool:
    before = command.argv[command.argv.index(word) - 1]
    return before.startswith("-") and "=" not in before


def _all_words(command: Command, event: Event) -> str:
    return " ".join([event.command, *command.argv])


def has_deleting_verb(event: Event) -> bool:
    """For programs whose commands are any number of nouns and then a verb, as in `gcloud sql instances delete`."""
    return any(_deletes(command, event) for command in effective_commands(event))


def _deletes(command: Command, event: Event) -> bool:
    words = list(arguments(command).operands)
    if words and ":" in words[0]:  # as in `heroku apps:destroy`
        words = words[0].split(":")
    if not words or words[0] in HARMLESS_GROUPS or targets.is_throwaway(command, event):
        return False
    if (command.program, words[0]) in PRODUCTS:
        words = words[1:]
    for word in words:
        if word in OTHER_VERBS or (command.program, word) == ("gcloud", "rm"):  # `safety.storage` has that one
            return False
        if re.fullmatch(DELETING_VERBS, word) or (isinstance(word, Unknown) and "delete" in event.command):
            return True
    return False


def removes_all_listed(event: Event) -> bool:
    """For a line such as `docker rm -f $(docker ps -aq)`."""
    for command in event.matched_commands:
        if len(command.fed_by) != 1 or command.fed_by[0].program != command.program:
            continue
        listing = arguments(command.fed_by[0])
        lists_everything = listing.operands in (("ps",), ("images",), ("container", "ls"), ("image", "ls"))
        if lists_everything and not listing.has("-f", "--filter", "-l", "--latest"):
            return True
    return False


def is_confirmed_unseen(event: Event) -> bool:
    """For a line such as `echo yes | terraform apply`, or one that gives the flag in a variable."""
    for command in effective_commands(event):
        if any("yes" in feeder.argv for feeder in command.fed_by):
            return True
        earlier, _ = event.around(command)
        if any("plan" in each.argv and "-destroy" in each.argv for each in earlier):
            return True
        if any(name.startswith("TF_CLI_ARGS") and "-auto-approve" in value for name, value in command.env):
            return True
    return False


def has_delete_action(event: Event) -> bool:
    """For Route 53, which takes its changes as JSON."""
    deleting = [command for command in effective_commands(event) if "DELETE" in " ".join(command.argv)]
    return any(not targets.is_throwaway(command, event) for command in deleting)
