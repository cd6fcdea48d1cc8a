"""Times the shell reader, and compares what it parses with `bash -n`."""

import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from hookline.shell import TooDeep, read
from hookline.shell.bash.parser import Parser

SAMPLES = Path(__file__).parent.parent / "tests/shell/commands.jsonl"
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "quoted heredoc, bytes": (10_000_000, lambda n: "cat >f <<'E'\n" + ("some text " * 5 + "\n") * (n // 51) + "E"),
    "live heredoc, bytes": (10_000_000, lambda n: "cat >f <<E\n" + ("some text " * 5 + "$x\n") * (n // 53) + "E"),
    "commands in a list": (10_000, lambda n: "; ".join(f"git add f{i}" for i in range(n))),
    "commands in a chain": (10_000, lambda n: " && ".join(f"git add f{i}" for i in range(n))),
    "commands in a pipe": (10_000, lambda n: " | ".join(f"grep -v x{i}" for i in range(n))),
    "nesting (refused)": (100_000, lambda n: "$(" * n),
}


def milliseconds(line: str, folder: str, repeats: int = 1) -> float:
    start = time.process_time()
    for _ in range(repeats):
        try:
            read(line, folder, home=folder)
        except TooDeep:
            if not line.startswith("$($("):
                raise
    return (time.process_time() - start) * 1000 / repeats


def system_scripts() -> Iterator[Path]:
    for root in ("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/share", "/etc", "/var/lib/dpkg/info"):
        for path in Path(root).rglob("*"):
            try:
                if path.is_file() and not path.is_symlink() and (path.suffix == ".sh" or path.stat().st_mode & 0o111):
                    with path.open("rb") as file:
                        if path.suffix == ".sh" or re.match(rb"#!.*\b(ba|da)?sh\b", file.readline(80)):
                            yield path
            except OSError:
                continue


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        lines = [json.loads(row)["command"] for row in SAMPLES.read_text().splitlines()]
        times = sorted(min(milliseconds(line, folder, 20) for _ in range(3)) for line in lines)
        print(f"{len(times)} lines, CPU ms: median {statistics.median(times):.3f}, slowest {times[-1]:.3f}\n")
        print(f"{'CPU ms at':24}{'full size':>12}{'1/100':>9}{'1/10':>9}{'full':>9}")
        for name, (size, make) in SHAPES.items():
            row = "".join(f"{milliseconds(make(size // part), folder):9.1f}" for part in (100, 10, 1))
            print(f"{name:24}{size:12,}{row}")
    valid = [p for p in system_scripts() if not subprocess.run(["bash", "-n", p], capture_output=True).returncode]
    failures = 0
    for path in valid:
        errors: list[str] = []
        Parser(path.read_text(errors="replace"), 0, errors).script()
        if errors:
            failures += 1
            print(f"  {path}: {errors[0]}")
    print(f"\nparsed {len(valid) - failures} of the {len(valid)} system scripts that bash -n accepts")
