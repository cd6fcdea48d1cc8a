"""Common mistakes in a task's files. Each one either works, or is reported to the model, the user and `validate`."""

import codecs
import json
import os

import pytest

from tests.packs.tasks.trellis import API, LOGIN, MARKER, STYLE, row

BOTH = row(API) + row(STYLE)


def assert_complete(trellis, *texts):
    reply = trellis.spawn()
    assert [text for text in (MARKER, "by passkey", *texts) if reply.context.count(text) != 1] == []
    assert (reply.warning, reply.decision) == ("", "")
    trellis.task("validate", "login")


def assert_reported(trellis, problem, *still_there):
    reply = trellis.spawn()
    assert problem in reply.context
    assert problem in reply.warning
    assert MARKER not in reply.context
    assert [text for text in still_there if text not in reply.context] == []
    assert problem in trellis.task("validate", "login", code=1).stdout
    return reply.context


WORKS = {
    "CRLF and blank lines": "\r\n" + BOTH.replace("\n", "\r\n \r\n"),
    "BOM": codecs.BOM_UTF8 + BOTH.encode(),
    "UTF-16": BOTH.encode("utf-16"),
    "a cp1252 byte": f'{{"file": "{API}", "reason": "café"}}\n{row(STYLE)}'.encode("cp1252"),
    "backslashes": BOTH.replace("/", "\\\\"),
    "single backslashes": BOTH.replace("/", "\\"),
    "path for file": BOTH.replace('"file"', '"path"'),
    "a glob": row(".trellis/spec/**/*.md"),
    "a folder with no type": row(".trellis/spec/backend"),
    "a folder": row(".trellis/spec/backend/", type="directory"),
    "duplicates": BOTH + row(f"./{API}") + row(".trellis/spec/backend") + row(f"{LOGIN}/prd.md"),
    "comments and commas": "// specs\n# more\n" + BOTH.replace("}", "},"),
    "a seed row as well": '{"_example": "Add rows"}\n' + BOTH,
}


@pytest.mark.parametrize("form", WORKS)
def test_this_manifest_just_works(trellis, form):
    trellis.manifest(WORKS[form])
    assert_complete(trellis, "Version every route.", "Keep functions short.")


BAD_ROWS = {
    '{"file": "a.md",\n': "this row is not valid JSON",
    '"a.md"\n': "this row does not name a file",
    row(["a.md"]): "this row does not name a file",
    '{"fiel": "a.md"}\n': "this row does not name a file",
    row("a\0.md"): "this row does not name a file",
    row("gone.md"): "gone.md does not exist",
    '{"path": "gone.md"}\n': "gone.md does not exist",
    row("docs/*.md"): "docs/*.md has no files",
    row("logo.png"): "logo.png is binary",
    row("pipe"): "pipe is not a regular file",
}


@pytest.mark.parametrize("bad", BAD_ROWS)
def test_a_bad_row_is_named_with_its_line_and_the_others_arrive(trellis, bad):
    trellis.write("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    os.mkfifo(trellis.root / "pipe")
    trellis.manifest(row(API) + bad + row(STYLE))
    assert_reported(trellis, f"{LOGIN}/implement.jsonl:2: {BAD_ROWS[bad]}", "every route", "functions short")


@pytest.mark.parametrize("path", ["../private/key.md", "{base}/private/key.md", "link.md", "linked", "../*/key.md"])
def test_nothing_outside_the_project_is_read(trellis, path):
    outside = trellis.write("../private/key.md", "Not for the model")
    (trellis.root / "link.md").symlink_to(outside)
    (trellis.root / "linked").symlink_to(outside.parent)
    trellis.manifest(row(path.format(base=trellis.base)) + row(API))
    assert "Not for the model" not in assert_reported(trellis, "points outside the project", "every route")


def test_an_absolute_path_inside_the_project_and_a_name_with_brackets_work(trellis):
    trellis.write("app/[id]/mes\u00a0règles.md", "Bracketed")
    trellis.manifest(row(str(trellis.root / API)) + row("app/[id]/mes\u00a0règles.md"))
    assert_complete(trellis, f"=== {API} ===", "Bracketed")


@pytest.mark.parametrize("text", ['{"_example": "Add rows"}\n', ""])
def test_a_manifest_with_no_real_rows(trellis, text):
    trellis.manifest(text)
    assert_reported(trellis, "implement.jsonl lists no files", "by passkey")


def test_a_folder_gives_all_its_files(trellis):
    names = [*(f"{n}.md" for n in range(25)), "deep/er.md", "notes.txt"]
    for name in names:
        trellis.write(f"docs/{name}", f"<{name}>")
    (trellis.root / "docs/deep/circle").symlink_to("..")
    trellis.manifest(row("docs/", type="directory"))
    assert_complete(trellis, *(f"<{name}>" for name in names))


def test_a_folder_of_too_many_files(trellis):
    for n in range(201):
        trellis.write(f"docs/{n:03}.md", f"Page {n}.")
    trellis.manifest(row("docs"))
    assert_reported(trellis, "docs has more than 200 files", "Page 199.")


def test_latin_1_markdown_arrives_with_a_notice(trellis):
    trellis.write(API, "Routes\nNo café here".encode("latin-1"))
    assert_reported(trellis, f"{API} has characters that cannot be read, starting at line 2", "No caf\ufffd here")


def test_a_huge_file_is_cut_on_a_whole_character(trellis):
    os.truncate(trellis.write(API, "a" + "é" * 20_000), 200 * 10**6)
    said = assert_reported(trellis, f"{API} has 200,000,000 bytes, and is cut at 32,768", "é" * 16_383 + "\n[cut here]")
    assert "characters that cannot be read" not in said


def test_large_specs_never_push_out_the_tasks_documents(trellis):
    trellis.write(f"{LOGIN}/design.md", "The design. " * 100)
    trellis.write(f"{LOGIN}/implement.md", "The plan.")
    for n in range(4):
        trellis.write(f"big{n}.md", f"Spec {n} ".ljust(32_600, "x"))
    trellis.manifest("".join(row(f"big{n}.md", reason="Why") for n in range(4)) + row(STYLE))
    order = ["by passkey", "The design.", "The plan.", "Spec 0", "Spec 2", "functions short"]
    said = assert_reported(trellis, "implement.jsonl:4: big3.md (Why) is left out", *order)
    assert sorted(order, key=said.index) == order


def test_the_caps_of_the_config_apply_and_zero_lifts_one(trellis):
    trellis.write(API, "x" * 200_000 + "The end")
    trellis.settings("context_injection:\n  max_file_bytes: 0\n  max_total_bytes: '0'  # none\n")
    assert_complete(trellis, "The end")
    trellis.settings("context_injection:\n  max_artifact_bytes: 5\n")
    assert_reported(trellis, "prd.md has 26 bytes, and is cut at 5 by max_artifact_bytes", "Users\n[cut here]")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a: b\n c: [\n", "config.yaml is not valid YAML at line 2"),
        ("context_injection:\n  max_file_bytes: 32KB\n", "max_file_bytes is '32KB', so its default applies"),
        ("context_injection:\nmax_file_bytes: 1\n", "Indent it under context_injection"),
    ],
)
def test_a_mistake_in_the_config(trellis, text, problem):
    trellis.settings(text)
    assert_reported(trellis, problem, "every route")


def test_no_prd(trellis):
    (trellis.root / LOGIN / "prd.md").unlink()
    assert_reported(trellis, "prd.md does not exist", "every route")


def test_a_task_json_with_a_bom_just_works(trellis):
    trellis.write(f"{LOGIN}/task.json", codecs.BOM_UTF8 + json.dumps({"status": "in_progress"}).encode())
    assert_complete(trellis)
    assert "Task: 01-02-login (in_progress)" in trellis.prompt().context


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{\n<<<<<<< HEAD\n=======\n>>>>>>> b\n}", "task.json is not valid JSON at line 2 (it has merge conflict"),
        ("[]", "task.json does not contain a JSON object"),
        ("{}", 'task.json has no "status"'),
    ],
)
def test_a_broken_task_json(trellis, text, problem):
    trellis.write(f"{LOGIN}/task.json", text)
    assert_reported(trellis, problem, "by passkey", "every route")
    for reply in trellis.prompt(), trellis.overview():
        assert problem in reply.context
        assert problem in reply.warning
    assert problem in trellis.task("start", "login", code=1).stderr
    assert trellis.read(f"{LOGIN}/task.json") == text


def test_a_folder_that_is_no_task_is_not_valid(trellis):
    trellis.write("src/main.py", "")
    assert "'src' is not a task" in trellis.task("validate", "src", code=1).stderr


def test_a_spec_that_quotes_the_marker_does_not_send_it(trellis):
    trellis.write(API, f"Hooks send {MARKER}")
    trellis.manifest(row(API) + row("gone.md"))
    assert_reported(trellis, "gone.md does not exist", "Hooks send")
