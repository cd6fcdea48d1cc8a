import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.install.test_interruptions import each_interruption
from tests.packs.tasks.trellis import API, BILLING, LOGIN, STYLE, row

POINTER = ".trellis/.runtime/sessions/claude_s1.json"


@pytest.fixture
def today(trellis):
    """The date, in a time zone where it is about noon: a task's name has the date, which must not change in a test."""
    now = time.gmtime()
    trellis.env["TZ"] = f"NOON{now.tm_hour - 12:+}"
    return now


def test_a_task_from_create_to_archive(trellis, today):
    done = trellis.task("create", "Café search!", "--priority", "p1")
    path = done.stdout.strip()
    assert path == f".trellis/tasks/{time.strftime('%m-%d', today)}-cafe-search"
    assert "The previous task, 01-02-login, keeps the status in_progress." in done.stderr
    fields = json.loads(trellis.read(f"{path}/task.json"))
    assert [fields[key] for key in ("id", "status", "priority", "assignee")] == ["cafe-search", "planning", "P1", "ada"]
    assert "lists no files" in trellis.task("validate", code=1).stdout
    trellis.write(f"{path}/research/notes.md", "Findings")
    trellis.task("add-context", path, "implement", f"{path}/research", "What we found")
    trellis.task("add-context", path, "check", "style.md", cwd=trellis.root / ".trellis/spec/backend")
    trellis.task("validate")
    trellis.task("start", "search", session="s2")
    assert trellis.task("current", "--source").stdout == f"Current task: {path}\nSource: session:claude_s1\n"
    assert json.loads(trellis.task("current", "--json").stdout)["current_task"]["status"] == "in_progress"
    trellis.point("codex_c1", LOGIN)
    archived = trellis.task("archive", "cafe-search").stdout.strip()
    assert archived == path.replace("tasks/", f"tasks/archive/{time.strftime('%Y-%m', today)}/")
    assert [file.name for file in (trellis.root / POINTER).parent.iterdir()] == ["codex_c1.json"]
    assert trellis.task("current", "--source", code=1).stdout.startswith("Current task: (none)\n")
    assert "Findings" in trellis.task("context", "cafe-search").stdout
    assert [each["status"] for each in json.loads(trellis.task("list", "--archived", "--json").stdout)] == ["completed"]


def test_what_is_written_stays_readable_by_trellis(trellis):
    old = {"title": "請求", "status": "planning", "current_phase": 2, "meta": {"ticket": 7}}
    trellis.write(f"{BILLING}/task.json", json.dumps(old))
    trellis.write(POINTER, json.dumps({"current_task": LOGIN, "theirs": 1}))
    trellis.task("start", BILLING)
    new = json.dumps(old | {"status": "in_progress"}, indent=2, ensure_ascii=False)
    assert trellis.read(f"{BILLING}/task.json") == new + "\n"
    pointer = json.loads(trellis.read(POINTER))
    time.strptime(pointer.pop("last_seen_at"), "%Y-%m-%dT%H:%M:%SZ")
    assert pointer == {"platform": "claude", "current_task": BILLING, "current_run": None, "theirs": 1}


@pytest.mark.usefixtures("today")
def test_create_never_resets_a_task(trellis):
    path = trellis.task("create", "Search").stdout.strip()
    trellis.task("start", path)
    assert "already exists" in trellis.task("create", "Search", code=1).stderr
    assert "in_progress" in trellis.read(f"{path}/task.json")


def test_create_in_a_terminal_and_with_no_ascii(trellis):
    assert "--slug" in trellis.task("create", "検索", code=1).stderr
    assert "not active in any session yet" in trellis.task("create", "検索", "--slug", "search", session=None).stderr


def test_an_ambiguous_name_is_refused(trellis):
    trellis.add_task(".trellis/tasks/02-02-login", "planning", "Again")
    assert "matches several tasks: 01-02-login, 02-02-login" in trellis.task("archive", "login", code=1).stderr


def test_add_context_to_a_manifest_with_no_final_newline(trellis):
    trellis.manifest(row(API).strip())
    trellis.task("add-context", "login", "implement", STYLE, "Style")
    assert "already has" in trellis.task("add-context", "login", "implement", f"./{STYLE}").stdout
    assert "does not exist" in trellis.task("add-context", "login", "implement", "gone.md", code=1).stderr
    assert "manifest in the task" in trellis.task("add-context", "login", "../x", API, code=2).stderr
    assert trellis.read(f"{LOGIN}/implement.jsonl") == row(API) + row(STYLE, reason="Style")


def test_writes_side_by_side_lose_nothing(trellis):
    names = [trellis.write(f"{n}.md", "x").name for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: trellis.task("add-context", "login", "extra", name), names))
    assert sorted(json.loads(line)["file"] for line in trellis.read(f"{LOGIN}/extra.jsonl").splitlines()) == names


def test_the_after_commands_run_and_a_failure_only_warns(trellis):
    steps = ["create", "start", "finish", "archive"]
    each = '  after_{0}:\n    - exit 3\n    - echo {0}: $(test -f "$TASK_JSON_PATH" && echo found) >> ran\n'
    trellis.settings("hooks:\n" + "".join(map(each.format, steps)))
    for step in steps:
        done = trellis.task(step, *["search"] * (step != "finish"), cwd=trellis.root / ".trellis")
        assert f"hooks.after_{step} in config.yaml exited with 3" in done.stderr
    assert trellis.read("ran").splitlines() == [f"{step}: found" for step in steps]


def test_validate_shows_size_against_each_cap(trellis):
    trellis.write(API, "x" * 20_000)
    said = " ".join(trellis.task("validate").stdout.split())
    assert (
        "Codex CLI Over the limit of 10,000: implement. The context is sent in the prompt, which has no limit." in said
    )
    assert "Gemini CLI All within the limit of 60,000" in said


def test_list_shows_broken_tasks_and_keeps_text_as_text(trellis):
    trellis.write(f"{LOGIN}/task.json", json.dumps({"title": "Red \x1b[31m", "status": "review"}))
    trellis.write(f"{BILLING}/task.json", "[]")
    assert trellis.task("list").stdout == (
        "01-02-login    review      Red \\x1b[31m\n"
        f"01-03-billing  task_error  {BILLING}/task.json does not contain a JSON object. Fix the file.\n"
    )


def test_validate_covers_the_manifests_that_are_served(trellis):
    trellis.write(f"{LOGIN}/samples.jsonl", '{"input": 1}')
    trellis.task("validate")
    trellis.config('[packs.tasks.agents]\ndba = "schema"')
    assert "schema.jsonl does not exist" in trellis.task("validate", code=1).stdout


def test_context_is_whole_in_an_ascii_locale(trellis):
    trellis.write(API, "Café 規則")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Café 規則" in trellis.task("context", env=env).stdout


def test_a_child_is_linked_to_its_parent_until_that_is_archived(trellis):
    def fields(path):
        return json.loads(trellis.read(f"{path}/task.json"))

    assert "is not a task" in trellis.task("create", "Passkeys", "--parent", "nope", code=1).stderr
    child = trellis.task("create", "Passkeys", "--parent", "login").stdout.strip()
    assert (fields(child)["parent"], fields(LOGIN)["children"]) == ("01-02-login", [child.rpartition("/")[2]])
    archived = trellis.task("archive", "login").stdout.strip()
    assert (fields(child)["parent"], len(fields(archived)["children"])) == (None, 1)
    assert "is archived" in trellis.task("create", "Other", "--parent", "login", code=1).stderr


@pytest.mark.slow
def test_parent_and_child_agree_after_a_kill_and_a_rerun(trellis):
    trellis.env["CLAUDE_CODE_SESSION_ID"] = "s1"
    create = ("task", "create", "Passkeys", "--parent", "login")
    for _ in each_interruption(trellis.box, "kill", *create):
        name = trellis.hookline(*create).stdout.strip().rpartition("/")[2]
        assert json.loads(trellis.read(f"{LOGIN}/task.json"))["children"] == [name]
    shutil.rmtree(trellis.base.with_name(trellis.base.name + "-saved"))
    for _ in each_interruption(trellis.box, "kill", "task", "archive", "login"):
        trellis.hookline("task", "archive", "login")
        assert json.loads(trellis.read(f".trellis/tasks/{name}/task.json"))["parent"] is None
