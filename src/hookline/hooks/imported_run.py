"""Run an imported hook as its own agent would have, and take its answer as that agent would have."""

import os
import re
import shlex
import shutil
from contextlib import suppress

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.process import Finished
from hookline.hooks import script_input, script_replies, scripts
from hookline.hooks.imported import ImportedHook
from hookline.hosts import hook_formats
from hookline.hosts.base import Json
from hookline.hosts.hook_formats import HookFormat, claude_plugins
from hookline.model.event import HookEvent
from hookline.model.verdict import SILENCE, Verdict, deny, warn

NEEDS_PLUGIN = rf"\$(?:{claude_plugins.ROOT_VARIABLE}\b|\{{{claude_plugins.ROOT_VARIABLE}\}})"


def run(imported: ImportedHook, event: HookEvent) -> Verdict:
    env = _environment(imported, event)
    command = imported.table.command
    argv = system.shell_argv(command)
    if imported.format.shell and shutil.which(imported.format.shell, path=env.get("PATH")):
        argv = [imported.format.shell, "-c", command]
    env["PWD"] = _folder(imported, event)
    finished, exported = scripts.start(argv, event, _payload(imported, event), env)
    return _as_its_agent_takes_it(_answer(imported, finished, event), imported, event).merge(exported)


def _payload(imported: ImportedHook, event: HookEvent) -> Json:
    if imported.has_own_payload(event) and not event.is_result_replaced:
        payload = dict(event.raw)
    else:
        payload = imported.format.common_fields(event, imported.native) | imported.native_event.fields(event)
    if imported.table.agent == script_input.AGENT:
        return script_input.hookline_fields(event) | payload
    return payload


def _environment(imported: ImportedHook, event: HookEvent) -> dict[str, str]:
    env = script_input.environment(event) | dict(imported.format.variables(event))
    env |= {name: os.path.expandvars(value) for name, value in imported.table.env.items()}
    if imported.table.plugin:
        return env | _plugin_variables(imported, event)
    if claude_plugins.ROOT_VARIABLE not in env and re.search(NEEDS_PLUGIN, imported.table.command):
        raise HooklineError(f'its command uses ${claude_plugins.ROOT_VARIABLE}. Add plugin = "FOLDER" to its table')
    return env


def _plugin_variables(imported: ImportedHook, event: HookEvent) -> dict[str, str]:
    folder = imported.plugin_folder(event)
    if not os.path.isdir(folder):  # Python would exit with 2 for the missing script, which reads as a denial
        raise HooklineError(f"its plugin is not at {folder}. Put it there, or correct `plugin` in the hook's table")
    if folder != imported.imported_from(event) and not claude_plugins.has_command(folder, imported.table.command):
        raise HooklineError(
            "its plugin has been updated, and no longer has this command. "
            f"Delete the hook's table, and import the plugin again, from {folder}"
        )
    data = claude_plugins.data_folder(claude_plugins.name_of(folder))
    with suppress(OSError):
        os.makedirs(data, exist_ok=True)
    return {claude_plugins.ROOT_VARIABLE: folder, claude_plugins.DATA_VARIABLE: data}


def _folder(imported: ImportedHook, event: HookEvent) -> str:
    if imported.table.cwd:
        return os.path.join(event.work_dir, os.path.expanduser(imported.table.cwd))
    if not imported.format.follows_cwd or not os.path.isdir(event.cwd):
        return event.work_dir
    if event.cwd != event.work_dir and _names_a_file_of_the_root(imported.table.command, event):
        return event.work_dir
    return event.cwd


def _names_a_file_of_the_root(command: str, event: HookEvent) -> bool:
    """A guard such as `.claude/hooks/guard.sh` must not stop working because the agent has changed its folder."""
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    in_root = [word for word in words if os.path.isfile(os.path.join(event.work_dir, word))]
    return any(not os.path.exists(os.path.join(event.cwd, word)) for word in in_root)


def _answer(imported: ImportedHook, finished: Finished, event: HookEvent) -> Verdict:
    """A denial in the output counts after any exit status."""
    hook_format = imported.format
    speaker = script_replies.Speaker(
        imported.table.name,
        hook_format.agent,
        text_is_context=hook_format.text_is_context,
        passes_on_keys=hook_format.passes_on_keys and imported.has_own_payload(event),
    )
    if finished.code == 0:
        return script_replies.read(_reply_text(finished, hook_format), event, speaker)
    said = SILENCE
    with suppress(HooklineError):
        said = script_replies.read(_reply_text(finished, hook_format), event, speaker)
    if said.decision == "deny":
        return said
    if finished.code == scripts.DENY_STATUS:
        return deny(finished.stderr.strip() or finished.stdout.strip()).merge(Verdict(halt=said.halt))
    if hook_format.denies_by_any_status and finished.code > 1 and event.event_type.fails_closed:
        return deny(str(scripts.failure(finished)))
    raise scripts.failure(finished)


def _reply_text(finished: Finished, hook_format: HookFormat) -> str:
    if hook_format.reads_stderr and not finished.stdout.strip():
        return finished.stderr
    return finished.stdout


def _as_its_agent_takes_it(verdict: Verdict, imported: ImportedHook, event: HookEvent) -> Verdict:
    hook_format, event_type = imported.format, event.event_type
    if verdict.halt and event.name not in hook_format.halts_at:
        verdict = verdict._replace(halt="").merge(warn(verdict.halt))
    if verdict.decision == "allow" and event.name == "pre-tool" and not hook_format.approves:
        return verdict.undecided()
    if verdict.context and event_type.denial == "resumes work" and hook_format.context_resumes_work:
        return verdict._replace(context=()).merge(deny("\n\n".join(verdict.context)))
    if verdict.decision != "deny":
        return verdict
    if event_type.denial == "is feedback" and hook_format.block_replaces_result:
        return verdict._replace(output=verdict.reason)
    if event_type.denial is not None:
        return verdict
    if event.name == "pre-compact" and hook_format.passes_on_keys and imported.has_own_payload(event):
        return verdict.undecided().merge(Verdict(native=hook_formats.blocking_reply(verdict.reason)))
    return verdict.undecided().merge(warn(verdict.reason))  # nothing can be blocked here, so the user is shown it
