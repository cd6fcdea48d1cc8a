"""Read config.yaml. A value that cannot be used is reported, and its default applies."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hookline.packs.tasks import files, trellis_version
from hookline.packs.tasks.workspace import Workspace

_SIZE_LIMIT_KEYS = ("max_file_bytes", "max_artifact_bytes", "max_total_bytes")
_LIFECYCLE_STEPS = ("create", "start", "finish", "archive")
_SUBAGENT_DISPATCH_MODES = ("auto", "sub-agent")
_FALSE_WORDS = ("false", "no", "off", "0")
_MAX_YAML_DEPTH = 10  # an alias can make a YAML mapping contain itself


class Package(NamedTuple):
    path: str
    is_repository: bool  # it has a git repository of its own


class Settings(NamedTuple):
    max_file_bytes: int = 32_768
    max_artifact_bytes: int = 65_536
    max_total_bytes: int = 131_072
    skip_keyword: str = "no-trellis"
    inline_hosts: tuple[str, ...] = ()  # the agents that do the work themselves, without sub-agents
    spec_scope: tuple[str, ...] = ("all",)
    packages: Mapping[str, Package] = {}
    default_workflow: str = ""
    max_journal_lines: str = "2000"
    default_package: str = ""
    spec_injection_enabled: bool = True
    spec_tool_kinds: tuple[str, ...] = ("read", "write", "shell")  # the tools after which specs are sent
    spec_reminder_seconds: int = 2700  # 0 for no reminders
    commands_after: Mapping[str, tuple[str, ...]] = {}  # the shell commands to run after a step, such as "create"
    keys_given: tuple[str, ...] = ()  # the size limits and the agents' modes that the file sets
    problems: tuple[str, ...] = ()


def load(workspace: Workspace) -> Settings:
    settings = _load_file(workspace.path("config.yaml"))
    if trellis_version.is_between(workspace, (0, 5), (0, 6, 9)):
        return _with_older_defaults(settings, workspace)
    return settings


def _with_older_defaults(settings: Settings, workspace: Workspace) -> Settings:
    """Trellis had no size limits before 0.6.9. From 0.5.9 to 0.6.7, Codex worked without sub-agents by default."""
    older: dict[str, Any] = {key: files.MAX_BYTES for key in _SIZE_LIMIT_KEYS if key not in settings.keys_given}
    if "codex" not in settings.keys_given and trellis_version.is_between(workspace, (0, 5, 9), (0, 6, 8)):
        older["inline_hosts"] = (*settings.inline_hosts, "codex")
    return settings._replace(**older)


@files.cache_until_changed
def _load_file(path: str) -> Settings:
    if not os.path.lexists(path):
        return Settings()
    file_name = files.short_name(path)
    try:
        config = _read_mapping(path)
    except files.FileError as error:
        return Settings(problems=(f"{file_name} {error}, so the default settings apply. Fix the file.",))
    problems: list[str] = []
    settings = _parse_settings(config, problems)
    return settings._replace(problems=tuple(f"{file_name}: {problem}" for problem in problems))


def _read_mapping(path: str) -> dict[str, Any]:
    text = files.read(path).text
    has_only_comments = re.search(r"(?m)^\s*[^#\s]", text) is None
    if has_only_comments:  # this is common, and saves importing the YAML parser
        return {}
    config = parse_yaml(text)
    if not isinstance(config, dict):
        raise files.FileError("does not contain `key: value` lines")
    return config


def _parse_settings(config: dict[str, Any], problems: list[str]) -> Settings:
    defaults = Settings()
    limits = _parse_size_limits(config, problems)
    prompt_injection = _section(config, "prompt_injection", problems)
    session = _section(config, "session", problems)
    packages = _section(config, "packages", problems)
    spec_injection = _section(config, "spec_injection", problems)
    hooks = _section(config, "hooks", problems)
    modes = _dispatch_modes(config)
    return Settings(
        max_file_bytes=limits.get("max_file_bytes", defaults.max_file_bytes),
        max_artifact_bytes=limits.get("max_artifact_bytes", defaults.max_artifact_bytes),
        max_total_bytes=limits.get("max_total_bytes", defaults.max_total_bytes),
        skip_keyword=str(prompt_injection.get("skip_keyword", defaults.skip_keyword)),
        inline_hosts=tuple(host for host, mode in modes.items() if mode not in _SUBAGENT_DISPATCH_MODES),
        spec_scope=as_strings(session.get("spec_scope")) or defaults.spec_scope,
        packages={name: _parse_package(name, package) for name, package in packages.items()},
        default_workflow=str(config.get("default_workflow", "")),
        max_journal_lines=str(config.get("max_journal_lines") or defaults.max_journal_lines),
        default_package=str(config.get("default_package", "")),
        spec_injection_enabled=str(spec_injection.get("enabled")).lower() not in _FALSE_WORDS,
        spec_tool_kinds=_spec_tool_kinds(spec_injection),
        spec_reminder_seconds=_reminder_seconds(spec_injection, problems),
        keys_given=(*limits, *modes),
        commands_after={step: as_strings(hooks.get(f"after_{step}")) for step in _LIFECYCLE_STEPS},
    )


def _section(config: dict[str, Any], name: str, problems: list[str]) -> dict[str, Any]:
    """The keys under a top-level key. They are empty if it is missing, or is not a mapping."""
    section = config.get(name) or {}
    if isinstance(section, dict):
        return section
    problems.append(f"{name} is ignored. Write its settings under it, as indented `key: value` lines.")
    return {}


def _parse_size_limits(config: dict[str, Any], problems: list[str]) -> dict[str, int]:
    limits = {}
    for key, value in _section(config, "context_injection", problems).items():
        if key not in _SIZE_LIMIT_KEYS:
            known = ", ".join(_SIZE_LIMIT_KEYS)
            problems.append(f"context_injection.{files.one_line(key)} is not a known setting. Use one of {known}.")
        elif not re.fullmatch(r"\d[\d_]*", str(value)):
            problems.append(f"context_injection.{key} is {value!r}, so its default applies. Give a number of bytes.")
        else:
            limit = int(value.replace("_", ""))
            if limit == 0:  # Trellis's way to say "no limit"
                limit = files.MAX_BYTES
            limits[key] = min(limit, files.MAX_BYTES)
    for key in _SIZE_LIMIT_KEYS:
        if key in config:
            problems.append(f"{key} is ignored. Indent it under context_injection.")
    return limits


def _dispatch_modes(config: dict[str, Any]) -> dict[str, str]:
    """The `dispatch_mode` of each agent whose section, such as `codex:`, has one."""
    modes = {}
    for name, section in config.items():
        if isinstance(section, dict) and section.get("dispatch_mode"):
            modes[name] = str(section["dispatch_mode"]).lower()
    return modes


def _parse_package(name: str, package: object) -> Package:
    if not isinstance(package, dict):
        return Package(name, is_repository=False)
    return Package(str(package.get("path") or name), is_repository=str(package.get("git")).lower() == "true")


def _spec_tool_kinds(spec_injection: dict[str, Any]) -> tuple[str, ...]:
    """`tools` lists Claude Code's names. A shell line can both read and write."""
    tools = spec_injection.get("tools")
    if not isinstance(tools, list):
        return Settings().spec_tool_kinds
    kinds: list[str] = []
    for tool in tools:
        kinds += ["read" if tool == "Read" else "write", "shell"]
    return tuple(kinds)


def _reminder_seconds(spec_injection: dict[str, Any], problems: list[str]) -> int:
    value = str(spec_injection.get("refresh_window_seconds", ""))
    if value.isdecimal():
        return int(value)
    if value:
        problems.append(f"spec_injection.refresh_window_seconds is {value!r}, so its default applies. Give a number.")
    return Settings().spec_reminder_seconds


def as_strings(value: object) -> tuple[str, ...]:
    """The non-empty strings of a YAML value that may be one string or a list of strings."""
    if isinstance(value, list):
        return tuple(item for item in value if item)
    if isinstance(value, str) and value:
        return (value,)
    return ()


def parse_yaml(text: str, first_line: int = 1) -> Any:
    """Parse YAML with every scalar as a string, so that `no` and `1.10` stay as written. Raises FileError.

    `first_line` is the line of the file where `text` starts.
    """
    import yaml  # slow to import, and many one-shot calls have no YAML to parse

    try:
        document = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        mark = getattr(error, "problem_mark", None)
        if mark:
            raise files.FileError(f"is not valid YAML at line {mark.line + first_line} ({cause})") from None
        raise files.FileError(f"is not valid YAML ({cause})") from None
    if document is None:
        return ""
    return _node_value(document, text, depth=0)


def _node_value(node: Any, text: str, depth: int) -> Any:
    """Turn a node of the YAML document `text` into a string, a list of strings or a dict."""
    if node.id == "scalar":
        return node.value
    if node.id == "sequence":
        return [_list_item(item, text) for item in node.value]
    if depth >= _MAX_YAML_DEPTH:
        return ""
    return {str(_node_value(key, text, depth + 1)): _node_value(value, text, depth + 1) for key, value in node.value}


def _list_item(node: Any, text: str) -> str:
    """Trellis reads each list item as text: `- echo Done: yes` is a command, although YAML sees a mapping."""
    if node.id == "scalar":
        return str(node.value)
    source = text[node.start_mark.index : node.end_mark.index]
    return source.partition("\n")[0].strip()
