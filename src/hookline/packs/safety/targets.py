"""Whether what a command acts on is visibly local and throwaway. The network is never used to find out."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress

from hookline import Event, lazy
from hookline.shell import Command, Unknown, arguments

LOCAL_HOSTS = r"(?i)localhost|.*\.localhost|127(\.\d+){3}|\[?::1\]?|0\.0\.0\.0|host\.docker\.internal"
LOCALSTACK_HOSTS = r"localstack|(.*\.)?localhost\.localstack\.cloud"
LOCAL_CONTEXTS = r"(kind|k3d)-.+|minikube|docker-desktop|docker-for-desktop|rancher-desktop|orbstack|colima(-.+)?"
THROWAWAY_WORDS = {"test", "tests", "testing", "testdb", "tmp", "temp", "scratch", "e2e", "ci"}
KEPT_WORDS = {"prod", "production", "live"}
# After one of these, kubectl may use another context than the one in its config now.
CONTEXT_SWITCHES = {"use-context", "use", "update-kubeconfig", "get-credentials", "kubeconfig", "login", "kubectx"}

_load_yaml = lazy("yaml", "safe_load")  # slow to import


def is_throwaway(command: Command, event: Event) -> bool:
    test = _BY_PROGRAM.get(command.program)
    return test is not None and not command.elsewhere and test(command, event)


def has_throwaway_name(name: str) -> bool:
    """As `shop_test` and `tmp-import` have."""
    words = set(re.findall("e2e|[a-z]+", name.lower()))
    return not isinstance(name, Unknown) and bool(words & THROWAWAY_WORDS) and not words & KEPT_WORDS


def host_of(address: str) -> str:
    """The host in a URL, or in `host:port`."""
    authority = re.split("[/?#]", address.split("://", 1)[-1], maxsplit=1)[0]
    return re.sub(r"(?<!:):[^:\]]+$", "", authority.rpartition("@")[2])


def is_local_host(host: str) -> bool:
    return bool(re.fullmatch(LOCAL_HOSTS, host))


def variable(name: str, command: Command) -> str:
    """The value that the line gives it, or else the one that the agent was started with."""
    return dict(command.env).get(name, os.environ.get(name, ""))


def option(command: Command, *names: str) -> str:
    """The last value that one of these options has. It is empty if there is none."""
    values = arguments(command, names).values(*names)
    if not values:
        return ""
    return values[-1]


def _is_emulated_aws(command: Command, event: Event) -> bool:
    endpoint = option(command, "--endpoint-url", "--endpoint") or dict(command.env).get("AWS_ENDPOINT_URL")
    profile = option(command, "--profile")
    if not endpoint and not profile:
        endpoint, profile = variable("AWS_ENDPOINT_URL", command), variable("AWS_PROFILE", command)
    if not endpoint:
        return profile == "localstack"
    host = host_of(endpoint)
    return is_local_host(host) or bool(re.fullmatch(LOCALSTACK_HOSTS, host))


def _is_local_cluster(command: Command, event: Event) -> bool:
    if any(words[:1] == ("minikube",) for words in command.via):
        return True
    if option(command, "-s", "--server", "--cluster", "--kube-apiserver"):
        return False
    return bool(re.fullmatch(LOCAL_CONTEXTS, _kubernetes_context(command, event)))


def _kubernetes_context(command: Command, event: Event) -> str:
    """Empty if it is not known."""
    named = option(command, "--context", "--kube-context")
    if command.program in ("helm", "helmfile"):
        named = named or variable("HELM_KUBECONTEXT", command)
    if named:
        return named
    earlier, _ = event.around(command)
    for each in reversed(earlier):
        if not CONTEXT_SWITCHES.isdisjoint(each.argv):
            return each.argv[-1]
    files = option(command, "--kubeconfig") or variable("KUBECONFIG", command) or "~/.kube/config"
    if isinstance(files, Unknown) or not command.cwd:
        return ""
    for file in files.split(os.pathsep):
        context = _current_context(os.path.join(command.cwd, os.path.expanduser(file)))
        if context:
            return context
    return ""


def _current_context(file: str) -> str:
    if os.path.isfile(file):
        with suppress(Exception), open(file, "rb") as opened:  # a config that cannot be read names no context
            return str(_load_yaml(opened).get("current-context") or "")
    return ""


def _are_test_volumes(command: Command, event: Event) -> bool:
    args = arguments(command)
    if args.operands[:1] == ("volume",):
        names = args.operands[2:]
        return bool(names) and all(map(has_throwaway_name, names))
    if "down" not in args.operands:
        return False
    # It removes the volumes that its files define, under the name of its project.
    project = option(command, "-p", "--project-name") or dict(command.env).get("COMPOSE_PROJECT_NAME", "")
    files = arguments(command, ("-f", "--file")).values("-f", "--file")
    if project or not files:
        return has_throwaway_name(project)
    return all(has_throwaway_name(os.path.basename(file)) for file in files)


def _has_local_flag(command: Command, event: Event) -> bool:
    return "--local" in command.argv


_BY_PROGRAM: dict[str, Callable[[Command, Event], bool]] = {
    **dict.fromkeys(("aws", "s5cmd"), _is_emulated_aws),
    **dict.fromkeys(("kubectl", "oc", "helm", "helmfile", "flux", "istioctl", "velero"), _is_local_cluster),
    **dict.fromkeys(("docker", "podman", "nerdctl", "podman-compose"), _are_test_volumes),
    "wrangler": _has_local_flag,
}
