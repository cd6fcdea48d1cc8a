"""`safety.self`: commands that start an agent with its hooks off, or that switch them off."""

from __future__ import annotations

import re
from itertools import pairwise

from hookline import Event, Verdict, ask
from hookline.shell import Arguments, Command, Unknown, arguments

# By the first word of the program's name.
FLAGS_THAT_SKIP_HOOKS = {
    "claude": ("--bare", "--safe-mode", "--restricted"),
    "codex": ("--ignore-user-config",),  # that file holds the approval of each hook
    "qwen": ("--bare", "--safe-mode"),
    "opencode": ("--pure",),
    "kilo": ("--pure",),
    "pi": ("--no-extensions", "--no-approve", "--agent-dir"),
    "cline": ("--config",),
    "copilot": ("--config-dir",),
}
VALUE_OPTIONS = ("-c", "--config", "--disable", "--settings", "--setting-sources")
# Setting one of these skips hooks, or makes an agent read other settings than those that have the hooks.
VARIABLES = {"INSIDE_HOOKLINE", "HOME", "XDG_CONFIG_HOME", "CODEX_HOME", "COPILOT_HOME"}
VARIABLES |= {"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"}
VARIABLES |= {"GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"}
VARIABLES |= {"QWEN_HOME", "QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"}
VARIABLES |= {"CODEBUDDY_CONFIG_DIR", "FACTORY_HOME_OVERRIDE"}
VARIABLES |= {"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"}
VARIABLES |= {"KILO_PURE", "KILO_DISABLE_PROJECT_CONFIG", "PI_CODING_AGENT_DIR", "CLINE_DIR"}


def check(event: Event) -> Verdict | None:
    for command in event.matched_commands:
        switch = _switch_in(command)
        if switch:
            return ask(f"`{switch}` can switch off the hooks that guard an agent.")
    return None


def _switch_in(command: Command) -> str | None:
    args = arguments(command, VALUE_OPTIONS)
    if command.program == "export":
        return _variable_in(re.findall(r"(?m)^(\w+)=(.*)", "\n".join(args.operands)))
    if command.program == "setx":  # it sets the variable for every later session on Windows
        return _variable_in([(name.upper(), value) for name, value in pairwise(args.operands)])
    if args.has("--help", "--version"):
        return None
    agent = command.program.partition("-")[0]
    for flag in FLAGS_THAT_SKIP_HOOKS.get(agent, ()):
        if args.has(flag):
            return flag
    if agent == "pi" and "-ne" in command.argv:  # one option, and not two letters
        return "-ne"
    switch = _variable_in(list(command.env))
    if agent in ("claude", "codebuddy"):
        return switch or _claude_switch(args)
    if agent == "codex":
        return switch or _codex_switch(args)
    if args.operands[:1] == ("hooks",) and any(word.startswith("disable") for word in args.operands):
        return "hooks disable"
    return switch


def _variable_in(variables: list[tuple[str, str]]) -> str | None:
    for name, value in variables:
        if name == "HOOKLINE" and (value == "0" or isinstance(value, Unknown) or "$" in value):
            return f"HOOKLINE={value}"
        if name in VARIABLES and value not in ("", "0", "false"):
            return f"{name}=…"
    return None


def _claude_switch(args: Arguments) -> str | None:
    for sources in args.values("--setting-sources"):
        if not {"user", "project", "local"}.issubset(sources.split(",")):
            return "--setting-sources"
    for settings in args.values("--settings"):  # it is JSON, or the name of a file that may hold anything
        if not settings.lstrip().startswith("{") or "hook" in settings.lower():
            return "--settings"
    return None


def _codex_switch(args: Arguments) -> str | None:
    if any("hooks" in feature for feature in args.values("--disable")):
        return "--disable hooks"
    if args.operands[:2] == ("features", "disable") and any("hooks" in word for word in args.operands):
        return "features disable hooks"
    for setting in args.values("-c", "--config"):
        key, _, value = setting.partition("=")
        bears_on_hooks = "hooks" in key or key.startswith("projects") or (key == "features" and "hooks" in value)
        if bears_on_hooks and not re.fullmatch(r"features\.\w*hooks *= *true", setting):
            return f"-c {key}"
    return None
