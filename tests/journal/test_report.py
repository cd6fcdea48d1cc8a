import html
import os
import re
import shutil
import subprocess

import pytest

from tests.agents.rig import can_seal, sealed

HOSTILE = '"><img src=x onerror="document.title=1"><script>document.body.remove()</script>'


def in_browser(page):
    """The page as Chromium has built it."""
    if not ((chromium := shutil.which("chromium")) and can_seal()):
        pytest.skip("this needs Chromium, and a network that can be sealed")
    flags = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={page.parent}/profile", "--dump-dom"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    done = subprocess.run(
        sealed(f"HOME={page.parent}", chromium, *flags, page.as_uri()), capture_output=True, text=True
    )
    assert done.stdout, done.stderr
    return done.stdout


def test_the_page_shows_what_happened_and_recorded_text_stays_text(project):
    project.config("""
        [[rule]]
        name = "<b>no</b>"
        command = "make"
        deny = "<i>Why</i>"
        [[rule]]
        name = "idle"
        command = "never"
        warn = "x"
    """)
    project.shell(f"make '{HOSTILE}'", session_id="one")
    project.shell("ls", "codex", session_id="two")
    project.hookline("report", "--output", page := project.base / "report.html")
    dom = in_browser(page)
    assert not re.search(r"<(img|script|link|iframe)\b|<b>no|<i>Why", re.sub(r'title="[^"]*"', "", dom))
    sections = {part.partition("</h2>")[0]: html.unescape(part) for part in dom.split("<h2>")[1:]}
    assert sections["Sessions"].count('class="timeline"') == 2
    assert all(text in sections["What was blocked, and why"] for text in (HOSTILE, "<i>Why</i>"))
    assert "<b>no</b>" in sections["Each hook's latency"]
    assert ("idle" in sections["Hooks that never matched"], "<b>no" in sections["Hooks that never matched"]) == (
        True,
        False,
    )


def test_with_nothing_recorded_it_says_so_outside_the_work_tree(project):
    path = project.hookline("report").stdout.removeprefix("Wrote ").strip()
    assert path.startswith(str(project.home))
    with open(path, encoding="utf-8") as file:
        assert "Nothing has been recorded yet" in file.read()
