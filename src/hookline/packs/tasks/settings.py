"""config.yaml. A value that cannot be used is reported, and has its default."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from hookline import HooklineError
from hookline.packs.tasks import files
from hookline.packs.tasks.workspace import Workspace

CAPS = ("max_file_bytes", "max_artifact_bytes", "max_total_bytes")
STEPS = ("create", "start", "finish", "archive")


class Settings(NamedTuple):
    max_file_bytes: int = 32_768
    max_artifact_bytes: int = 65_536
    max_total_bytes: int = 131_072
    skip_keyword: str = "no-trellis"
    inline_hosts: tuple[str, ...] = ()  # where the main agent does the work itself
    spec_scope: tuple[str, ...] = ("all",)
    packages: tuple[str, ...] = ()
    default_package: str = ""
    specs_by_path: bool = True
    after: Mapping[str, tuple[str, ...]] = {}
    problems: tuple[str, ...] = ()


def load(space: Workspace) -> Settings:
    return _load(f"{space.folder}/config.yaml")


def parse_yaml(text: str, first_line: int = 1) -> Any:
    """With every scalar as a string, so that `no` and `1.10` stay what they are."""
    import yaml

    def plain(node: Any, depth: int = 0) -> Any:
        if isinstance(node, yaml.MappingNode) and depth < 10:
            return {str(plain(key, depth + 1)): plain(value, depth + 1) for key, value in node.value}
        if isinstance(node, yaml.SequenceNode):
            # To Trellis `- echo Done: yes` is a command, where YAML sees a mapping.
            return [plain(each) if isinstance(each, yaml.ScalarNode) else source(each) for each in node.value]
        return node.value if isinstance(node, yaml.ScalarNode) else ""

    def source(node: Any) -> str:
        return text[node.start_mark.index : node.end_mark.index].partition("\n")[0].strip()

    try:
        return plain(yaml.compose(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise HooklineError(
            f"is not valid YAML{f' at line {mark.line + first_line}' if mark else ''} ({cause})"
        ) from None


def strings(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, value if isinstance(value, list) else [value] if isinstance(value, str) else ()))


@files.while_unchanged
def _load(path: str) -> Settings:
    if not os.path.lexists(path):
        return Settings()
    label = "/".join(path.split("/")[-2:])
    try:
        text = files.read(path).text
        config = parse_yaml(text) if re.search(r"(?m)^\s*[^#\s]", text) else {}
        if not isinstance(config, dict):
            raise HooklineError("does not hold `key: value` lines")
    except HooklineError as error:
        return Settings(problems=(f"{label} {error}, so the defaults apply. Correct it.",))
    problems: list[str] = []
    found = _settings(config, problems)
    return found._replace(problems=tuple(f"{label}: {text}" for text in dict.fromkeys(problems)))


def _settings(config: dict[str, Any], problems: list[str]) -> Settings:
    def table(name: str) -> dict[str, Any]:
        if isinstance(value := config.get(name) or {}, dict):
            return value
        problems.append(f"{name} is ignored. Write its keys under it, indented, as `key: value`.")
        return {}

    caps: dict[str, Any] = {}
    for key, value in table("context_injection").items():
        if key not in CAPS:
            problems.append(f"context_injection.{files.shown(key)} is unknown. Use {', '.join(CAPS)}.")
        elif re.fullmatch(r"\d[\d_]*", str(value)):
            caps[key] = min(int(value.replace("_", "")) or files.LARGEST, files.LARGEST)
        else:
            problems.append(f"context_injection.{key} is {value!r}, so its default applies. Give a number of bytes.")
    problems += [f"{key} is ignored. Indent it under context_injection." for key in CAPS if key in config]
    modes = {host: each.get("dispatch_mode") for host, each in config.items() if isinstance(each, dict)}
    default = Settings()
    return Settings(
        **caps,
        skip_keyword=str(table("prompt_injection").get("skip_keyword", default.skip_keyword)),
        inline_hosts=tuple(host for host, mode in modes.items() if str(mode or "auto").lower() not in _DELEGATING),
        spec_scope=strings(table("session").get("spec_scope")) or default.spec_scope,
        packages=tuple(table("packages")),
        default_package=str(config.get("default_package", "")),
        specs_by_path=str(table("spec_injection").get("enabled")).lower() not in ("false", "no", "off", "0"),
        after={step: strings(table("hooks").get(f"after_{step}")) for step in STEPS},
    )


_DELEGATING = ("auto", "sub-agent")
