"""What it costs to spread the same hooks over every source."""

import subprocess
import sys
from pathlib import Path

from benchmarks.timing import against_floor
from benchmarks.workload import HARMLESS, Workload, is_denial, rules
from hookline import hosts
from hookline.hosts.registration import managed_command
from tests.policy.teams import Policy

RULES = list(rules(50))
ROUNDS = 300
# The changes to /etc go to a scratch folder, and only this section's processes see them.
WITH_OWN_ETC = 'mount -t overlay overlay -o "lowerdir=/etc,upperdir=$0/etc,workdir=$0/work" /etc && exec "$@"'


def teams(base):
    for name in "etc", "work":
        (base / name).mkdir()
    sys.stdout.flush()
    inside = [sys.executable, "-m", "benchmarks.teams", base]
    subprocess.run(["unshare", "--mount", "sh", "-c", WITH_OWN_ETC, base, *inside], check=True)


def _project(base, name, rule_count):
    (base / name).mkdir()
    project = Workload(base / name, rule_count=rule_count)  # with a home folder of its own
    project.git("add", "-A")
    return project


def _spread(base, name, packages=1, elsewhere=0):
    """The project keeps 10 of the 50 rules, and `elsewhere` of them are left for the user and managed sources."""
    project = _project(base, name, 10)
    policy = Policy(project.base)
    policy.release("v1", {"config.toml": "".join(RULES[30 + elsewhere :]), "README.md": "Our rules"})
    policy.adopt(project, "v1", project.read(".hookline/config.toml"))
    project.write(".hookline/config.local.toml", "".join(RULES[10:20]))
    for number in range(packages):
        project.write(f"packages/p{number}/.hookline/config.toml", "".join(RULES[20:30]))
    project.git("add", "packages")
    return project


def _case(project, name, user=False, managed=False):
    """The agent starts the entry of each install at the same time."""
    case = project.case(name, project.lines([f"{line} # {name}" for line in HARMLESS]))
    others = []
    if user:
        project.hookline("init", "--user", "--host", "claude")
        project.hookline("trust", "--yes")
        others.append(project.registered("claude", "PreToolUse", user=True))
    if managed:
        others.append(managed_command(hosts.load("claude"), "PreToolUse"))
    case.beside = tuple(others)
    return case


def _compare(base):
    one, one_with_installs = _project(base, "a", 50), _project(base, "b", 50)
    four, many, six = _spread(base, "c"), _spread(base, "d", packages=30), _spread(base, "e", elsewhere=10)
    cases = [
        _case(one, "the project alone"),
        _case(four, "shared, project, package and local"),
        _case(many, "the same, with 30 packages"),
        _case(one_with_installs, "the project alone, through three installs", user=True, managed=True),
        _case(six, "all six sources, through three installs", user=True, managed=True),
    ]
    six.write(six.home / ".config/hookline/config.toml", "".join(RULES[30:35]))
    six.hookline("init", "--managed")
    Path("/etc/hookline/config.toml").write_text("".join(RULES[35:40]))
    projects = one, four, many, one_with_installs, six
    for project in projects:
        project.ready()
    for number in 0, 10, 20, 30, 35, 40:  # one rule of each source
        line = "cd packages/p0 && " + RULES[number].split('"')[3].partition("|")[0]
        check = six.case(f"rule {number}", six.lines([line]), is_denial)
        check.beside = cases[-1].beside
        check.call(0)
    against_floor(one.floor(), cases, ROUNDS)
    for project in projects:
        project.stop_workers()


if __name__ == "__main__":
    _compare(Path(sys.argv[1]))
