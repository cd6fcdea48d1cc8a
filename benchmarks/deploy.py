"""The deploy guards: a push with the real cxas, what other commands pay, and a large folder."""

import os
import shutil
from pathlib import Path

from benchmarks.timing import Case, against_floor, race, table
from benchmarks.workload import HARMLESS, Workload
from tests.packs.deploy.desk import PUSH, RESOURCE, Platform

LARGE = '[[deploy]]\nname = "large"\npush = "ship"\nfolder = "site"\npull = "cp -Rl ../remote/. {dir}"\n'


def deploy(base):
    plain, desk, large = (Workload(base, name) for name in ("plain", "desk", "large"))
    Platform(desk, Path(os.environ["RIG"], "cxas"))
    desk.config(desk.read(".hookline/config.toml") + "[packs.cxas]\n")
    large.config(LARGE)
    for n in range(5000):
        large.write(f"site/{n // 50}/{n}.{'json' if n % 2 else 'txt'}", f'{{"n": {n}, "text": "{"word " * 400}"}}')
    shutil.copytree(large.root / "site", base / "remote")
    for project in plain, desk, large:
        project.ready()
    others = [plain.case("another command, without the pack", plain.lines(HARMLESS))]
    against_floor(plain.floor(), [*others, desk.case("another command, with the cxas pack", desk.lines(HARMLESS))], 300)
    slow = [
        Case("`cxas lint` alone", "cxas lint --json", desk.env, desk.root),
        Case("`cxas pull` alone", f"cxas pull {RESOURCE} --target-dir ../export", desk.env, desk.root),
        Case(
            "both at once, from a shell",
            f"cxas lint & cxas pull {RESOURCE} --target-dir ../export; wait",
            desk.env,
            desk.root,
        ),
        desk.case("checking a push", desk.lines([PUSH])),
        Case("5,000 files: their pull alone", "cp -Rl ../remote ../copy; rm -r ../copy", large.env, large.root),
        large.case("5,000 files: the pull and the comparison", large.lines(["ship"])),
    ]
    race(slow, 5)
    print()
    table(["", "median ms"], [[case.name, round(case.median)] for case in slow])
    plain.stop_workers()
