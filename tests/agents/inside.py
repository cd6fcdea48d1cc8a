"""Runs inside the sealed namespace: starts the model, points one real agent at it, and prints what happened."""

import json
import socket
import subprocess
import sys
from pathlib import Path

from tests.agents.model import Model

CLIENTS = {"droid": [sys.executable, Path(__file__).with_name("droid_client.py")]}  # what starts the agent
QUIET = {"general": {"enableAutoUpdate": False}, "privacy": {"usageStatisticsEnabled": False}}


def write(path, data):
    """JSON is merged into what is there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(data, str):
        data = json.dumps({**(json.loads(path.read_text()) if path.exists() else {}), **data})
    path.write_text(data)


def claude(url, home, project):
    argv = ["--permission-mode", "manual", "--allowedTools", "Bash,Write,Edit,Read,Agent"]
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return argv, ["-p"], env


def codex(url, home, project):
    config = f"""
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
model_providers.mock = {{ name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }}
projects.{json.dumps(str(project), ensure_ascii=False)}.trust_level = "trusted"
"""
    write(home / ".codex/config.toml", config)
    return ["exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"], [], {"MOCK_KEY": "dummy"}


def gemini(url, home, project):
    write(home / ".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}, **QUIET})
    write(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
    return ["-m", "gemini-2.5-flash", "--yolo"], ["-p"], {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}


def copilot(url, home, project):
    write(home / ".copilot/config.json", json.dumps({"trustedFolders": [str(project)]}))
    env = {"OFFLINE": "true", "PROVIDER_BASE_URL": f"{url}/v1", "PROVIDER_API_KEY": "dummy", "MODEL": "mock"}
    return ["--allow-all-tools"], ["-p"], {f"COPILOT_{k}": v for k, v in {**env, "AUTO_UPDATE": "false"}.items()}


def qwen(url, home, project):
    settings = {"security": {"auth": {"selectedType": "openai"}}, "memory": {"enableManagedAutoMemory": False}}
    write(home / ".qwen/settings.json", settings | QUIET)
    env = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "mock"}
    return ["--approval-mode", "yolo"], ["-p"], env


def codebuddy(url, home, project):
    model = {"id": "mock", "vendor": "OpenAI", "apiKey": "dummy", "url": f"{url}/v1/chat/completions"}
    write(home / ".codebuddy/models.json", {"models": [model | {"name": "mock", "supportsToolCall": True}]})
    off = ("SKIP_BUILTIN_MARKETPLACE", "DISABLE_HOT_RELOAD", "DISABLE_SHELL_SNAPSHOT", "DISABLE_AUTO_MEMORY")
    env = {"DISABLE_TELEMETRY": "1", "DISABLE_AUTOUPDATER": "1"} | {f"CODEBUDDY_{key}": "1" for key in off}
    return ["-y"], ["--model", "mock", "-p"], env


def droid(url, home, project):
    model = {"model": "mock", "baseUrl": f"{url}/v1", "apiKey": "dummy", "provider": "generic-chat-completion-api"}
    write(home / ".factory/settings.json", {"customModels": [model | {"displayName": "mock"}], "blockOnMcpLoad": True})
    # Unless it is told that there is no network, it waits for its servers, and starts no sub-agent.
    env = {"FACTORY_AIRGAP_ENABLED": "true", "FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}
    return ["--auto", "high"], ["-m", "custom:mock-0"], env


def opencode(url, home, project, name="opencode", sdk="@opencode-ai/plugin"):
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
    write(home / f".config/{name}/{name}.json", {"model": "mock/mock", "provider": {"mock": provider}})
    needs = {"dependencies": {sdk: "*"}}
    for folder in project / f".{name}", home / f".config/{name}":  # or it tries to download its plugin SDK
        write(folder / "package.json", needs)
        write(folder / "package-lock.json", {"packages": {"": needs}})
        (folder / "node_modules").mkdir(exist_ok=True)
    unwanted = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS")
    return ["run"], [], {f"{name.upper()}_DISABLE_{key}": "1" for key in unwanted}


def kilo(url, home, project):
    _, _, env = opencode(url, home, project, "kilo", "@kilocode/plugin")
    write(home / ".config/kilo/kilo.json", {"snapshot": False, "enabled_providers": ["mock"]})
    write(home / "no-models.json", {})
    env |= {"KILO_TELEMETRY_LEVEL": "off", "KILO_NO_DAEMON": "1", "KILO_MODELS_PATH": str(home / "no-models.json")}
    return ["run", "--auto"], [], env


def pi(url, home, project):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "mock"}]}
    write(home / ".pi/agent/models.json", {"providers": {"mock": provider}})
    if not (home / ".pi/agent/trust.json").exists():
        write(home / ".pi/agent/trust.json", {str(project): True})
    return ["--model", "mock/mock"], ["-p"], {"PI_OFFLINE": "1"}


def cline(url, home, project):
    settings = {"provider": "openai-compatible", "apiKey": "dummy", "model": "mock", "baseUrl": f"{url}/v1"}
    providers = {"openai-compatible": {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z"}}
    file = home / ".cline/data/settings/providers.json"
    write(file, {"version": 1, "lastUsedProvider": "openai-compatible", "providers": providers})
    # Without the last one, each run also starts a daemon.
    env = {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_TELEMETRY_DISABLED": "1", "CLINE_SESSION_BACKEND_MODE": "local"}
    env["CLINE_PLUGIN_IMPORT_TIMEOUT_MS"] = "60000"  # a busy machine can need more than the usual 4 s
    return ["--act", "--auto-approve", "true"], ["--retries", "9"], env  # it gives up after 3 denials in a row


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the agents call out unless the network is sealed"
    job = json.load(sys.stdin)
    model = Model(job["main"], job["sub"])
    argv, before_prompt, env = globals()[job["host"]](model.url, Path(job["env"]["HOME"]), Path(job["project"]))
    argv = {"claude": argv[:2], "cline": ["--auto-approve", "false"]}.get(job["host"], []) if job["cautious"] else argv
    done = subprocess.run(
        [*CLIENTS.get(job["host"], ()), job["program"], *argv, *job["arguments"], *before_prompt, job["prompt"]],
        cwd=job["cwd"],
        env=env | job["env"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=180,
    )
    json.dump({"code": done.returncode, "output": done.stdout, **model.requests}, sys.stdout)


if __name__ == "__main__":
    main()
