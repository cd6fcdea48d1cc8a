"""Write a hook for an AI coding agent once. These names, `hookline.shell` and `hookline.testing` are the public API."""

# Where each public name is defined. It is imported when it is first used, since most calls need only a few of them.
_EXPORTS = {
    "Agent": "hosts.for_packs:Agent",
    "Checkpoints": "checkpoints.store:Checkpoints",
    "Entry": "hooks.pack_setup:Entry",
    "Event": "model.event:HookEvent",
    "Finished": "base.process:Finished",
    "Globs": "base.globs:Globs",
    "HooklineError": "base.errors:HooklineError",
    "IS_WINDOWS": "base.system:IS_WINDOWS",
    "Pack": "hooks.packs:Pack",
    "Restore": "checkpoints.restore:Restore",
    "Save": "checkpoints.records:Save",
    "SaveLimits": "checkpoints.limits:Limits",
    "Setup": "hooks.pack_setup:PackSetup",
    "Store": "base.store:Store",
    "Verdict": "model.verdict:Verdict",
    "__version__": "base.version:__version__",
    "agent": "hosts.for_packs:agent",
    "agents": "hosts.for_packs:agents",
    "allow": "model.verdict:allow",
    "ask": "model.verdict:ask",
    "clean_session_id": "base.session_id:clean_session_id",
    "complain": "cli.output:complain",
    "context": "model.verdict:context",
    "declare_rules": "hooks.pack_rules:declare_rules",
    "deny": "model.verdict:deny",
    "export": "model.verdict:export",
    "file_stamp": "base.file_changes:stamp",
    "find_secrets": "base.redact:find_secrets",
    "git_root": "base.git:top",
    "halt": "model.verdict:halt",
    "hook": "hooks.handlers:hook",
    "hookline_command": "hosts.own_command:hookline_command",
    "is_executable": "base.system:is_executable",
    "is_inside": "base.system:is_inside",
    "json_option": "cli.options:json_option",
    "lazy": "base.lazy:lazy",
    "locked": "base.system:locked",
    "pack_options": "hooks.packs:pack_options",
    "printable": "cli.output:printable",
    "project_dir": "cli.project:project_dir",
    "project_state": "hooks.state:project_state",
    "relative_path": "base.system:relative_path",
    "replace_output": "model.verdict:replace_output",
    "rewrite": "model.verdict:rewrite",
    "run": "base.process:run",
    "run_git": "base.safe_git:run",
    "save_at_prompt": "hooks.checkpoints:save_at_prompt",
    "save_at_start": "hooks.checkpoints:save_at_start",
    "say": "cli.output:say",
    "say_json": "cli.output:say_json",
    "say_table": "cli.output:say_table",
    "session_state": "hooks.state:session_state",
    "shell_line": "base.placeholders:shell_line",
    "state_folders": "base.paths:state_folders",
    "warn": "model.verdict:warn",
    "warn_once": "hooks.checkpoints:warn_once",
    "with_slashes": "base.system:with_slashes",
    "work_dir": "base.git:work_dir",
    "write_atomically": "base.system:write_atomically",
}
# `from hookline import *` gives what a handler needs. The other names are for packs, and some are slow to import.
__all__ = [
    "Event",
    "Verdict",
    "allow",
    "ask",
    "context",
    "deny",
    "export",
    "halt",
    "hook",
    "project_state",
    "replace_output",
    "rewrite",
    "session_state",
    "warn",
]

TYPE_CHECKING = False  # Type checkers take this name to be true, and it saves importing `typing`.
if TYPE_CHECKING:
    from hookline.base import file_changes, git, safe_git
    from hookline.base.errors import HooklineError as HooklineError
    from hookline.base.git import work_dir as work_dir
    from hookline.base.globs import Globs as Globs
    from hookline.base.lazy import lazy as lazy
    from hookline.base.paths import state_folders as state_folders
    from hookline.base.placeholders import shell_line as shell_line
    from hookline.base.process import Finished as Finished
    from hookline.base.process import run as run
    from hookline.base.redact import find_secrets as find_secrets
    from hookline.base.session_id import clean_session_id as clean_session_id
    from hookline.base.store import Store as Store
    from hookline.base.system import IS_WINDOWS as IS_WINDOWS
    from hookline.base.system import is_executable as is_executable
    from hookline.base.system import is_inside as is_inside
    from hookline.base.system import locked as locked
    from hookline.base.system import relative_path as relative_path
    from hookline.base.system import with_slashes as with_slashes
    from hookline.base.system import write_atomically as write_atomically
    from hookline.base.version import __version__ as __version__
    from hookline.checkpoints.limits import Limits
    from hookline.checkpoints.records import Save as Save
    from hookline.checkpoints.restore import Restore as Restore
    from hookline.checkpoints.store import Checkpoints as Checkpoints
    from hookline.cli.options import json_option as json_option
    from hookline.cli.output import complain as complain
    from hookline.cli.output import printable as printable
    from hookline.cli.output import say as say
    from hookline.cli.output import say_json as say_json
    from hookline.cli.output import say_table as say_table
    from hookline.cli.project import project_dir as project_dir
    from hookline.hooks.checkpoints import save_at_prompt as save_at_prompt
    from hookline.hooks.checkpoints import save_at_start as save_at_start
    from hookline.hooks.checkpoints import warn_once as warn_once
    from hookline.hooks.handlers import hook
    from hookline.hooks.pack_rules import declare_rules as declare_rules
    from hookline.hooks.pack_setup import Entry as Entry
    from hookline.hooks.pack_setup import PackSetup
    from hookline.hooks.packs import Pack as Pack
    from hookline.hooks.packs import pack_options as pack_options
    from hookline.hooks.state import project_state, session_state
    from hookline.hosts.for_packs import Agent as Agent
    from hookline.hosts.for_packs import agent as agent
    from hookline.hosts.for_packs import agents as agents
    from hookline.hosts.own_command import hookline_command as hookline_command
    from hookline.model.event import HookEvent
    from hookline.model.verdict import Verdict, allow, ask, context, deny, export, halt, replace_output, rewrite, warn

    Event = HookEvent
    SaveLimits = Limits
    Setup = PackSetup
    file_stamp = file_changes.stamp
    git_root = git.top
    run_git = safe_git.run
else:

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module 'hookline' has no attribute {name!r}")
        from hookline.base.lazy import import_name

        module, _, attribute = _EXPORTS[name].partition(":")
        return import_name(f"hookline.{module}", attribute)
