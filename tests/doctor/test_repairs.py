"""`doctor --fix` changes files under the same lock as the other commands."""

import json

from hookline.base import store


def test_an_interrupted_command_is_undone_before_any_repair(project):
    config = project.config("version = 1\n# half done\n")
    changes = [[".hookline/config.toml", "version = 1\n", config.read_text()], ["never-written", None, "text"]]
    unfinished = project.worker_folder.with_name("unfinished-changes.json")
    unfinished.write_text(store.as_text({"changes": changes, "keep_folders": []}))
    (project.root / ".hookline/run").unlink()
    report = json.loads(project.hookline("doctor", "--fix", "--json", env={"HOOKLINE_WORKER": "0"}).stdout)
    assert ".hookline/run" in [finding["where"] for finding in report["fixed"]]
    assert (config.read_text(), unfinished.exists()) == ("version = 1\n", False)


def test_a_settings_file_that_is_not_utf_8_is_named_once(project):
    project.write(".codex/hooks.json", "{}".encode("utf-16"))
    report = project.hookline_json("doctor", code=1, env={"HOOKLINE_WORKER": "0"})
    [text] = [finding["text"] for finding in report["findings"] if finding["where"] == ".codex/hooks.json"]
    assert text.startswith("line 1 is not UTF-8. Save the file as UTF-8. Codex CLI will ignore")
