"""`hookline report` over the journals that several people have exported."""

import pytest

from tests.policy.teams import rule


def test_one_page_for_several_people(project):
    project.config(rule("trial", "make", 'mode = "audit"') + rule("firm", "yarn"))
    for line in "make a", "make b", "yarn":
        project.shell(line)
    project.journal(3)
    first, *others = project.hookline("log", "--json").stdout.splitlines(keepends=True)
    project.write("../laptop.jsonl", first)
    # As PowerShell saves it, and overlapping with the other export.
    project.write("../<b>desk.jsonl", "".join([first, *others]).replace("\n", "\r\n").encode("utf-16"))

    page = project.hookline("report", "laptop.jsonl", "<b>desk.jsonl", "-o", "-", cwd=project.base).stdout
    page = page.replace(' class="number"', "")
    assert "<b>3</b> events" in page
    assert "<td>laptop<td>1<td>0<td>1" in page
    assert "<td>&lt;b&gt;desk<td>2<td>1<td>1" in page
    assert "<b>trial</b> would deny: 2" in page


@pytest.mark.parametrize(
    ("text", "expected"),
    [("\n2027-01-04 claude pre-tool", "line 2 is not a record"), ('{"v": 1}', "line 1 is not"), ('{"v": 2}', "newer")],
)
def test_a_file_that_is_not_an_export_is_refused(bare, text, expected):
    bare.write("a.jsonl", text.encode())
    assert expected in bare.hookline("report", "a.jsonl", code=1).stderr
