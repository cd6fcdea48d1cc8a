import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

RULE = '[[rule]]\nname = "r"\ncommand = "make"\ndeny = """No,\nnever"""\n'
SCHEMA = Path(__file__).parents[2] / "docs/config.schema.json"


def test_all_mistakes_are_reported_at_once(project):
    project.config("""
        disable = ["x"]

        [[rule]]
        name = "one"
        on = "pretool"
        comand = "make"
        content = "(unclosed"
        timeout = "5"

        [[rule]]
        on = "session-start"
        tool = "shell"
        host = "claud"
        deny = "No"
        unless = { brunch = "dev" }

        [hook.safety.self]
        [hook."a.sh"]
        on_failure = "warm"
        tool = "shel"
    """)
    lines = project.hookline("list", code=1).stderr.removeprefix("Error: ").splitlines()
    assert [line.removeprefix(".hookline/config.toml: ") for line in lines] == [
        'disable: unknown key. Did you mean "disabled"?',
        '[[rule]] "one" on: there is no event "pretool". Did you mean "pre-tool"?',
        '[[rule]] "one" comand: unknown key. Did you mean "command"?',
        '[[rule]] "one" timeout: expected a number, got a string.',
        '[[rule]] "one" content: "(unclosed" is not a valid regular expression: '
        "missing ), unterminated subpattern at position 0.",
        '[[rule]] "one": it does nothing. Give it deny, ask, allow, halt, context, warn, redact, rewrite or run.',
        "[[rule]] number 2 name: it is missing.",
        "[[rule]] number 2 tool: can never match at session-start. "
        "It works at pre-tool, permission-request, on-deny, post-tool, on-error.",
        '[[rule]] number 2 host: there is no agent "claud". Did you mean "claude"?',
        '[[rule]] number 2 unless.brunch: unknown key. Did you mean "branch"?',
        "[[rule]] number 2 deny: a hook cannot deny at session-start. Use context or warn.",
        '[hook."safety"] self: unknown key. Put a name that has a dot in quotes, as in [hook."safety.self"].',
        '[hook."a.sh"] on_failure: "warm" is not a choice. Did you mean "warn"?',
        '[hook."a.sh"] tool: there is no kind of tool "shel". Did you mean "shell"?',
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[rule]\n", "line 1, column 7"),
        ("[rule]\nname = 'r'", "in double brackets"),
        (RULE + RULE, "an earlier rule has this name"),
        (RULE + "disabled = ['r']", "Move it to the top of the file"),
        (RULE + 'content = "\\d"', "single quotes"),
        (RULE + "path = []", "a list of strings"),
        (RULE + "tool = 'Write|Edit'", "Give alternatives as a list"),
        (RULE + "background = true", "in the background cannot deny"),
        ("version = 2", "from a newer Hookline"),
        ("[packs.safty]", 'Did you mean "safety"?'),
        ("[packs.safety]\nlevel = 1", "[packs.safety] level: unknown key"),
        ("hook = 1\nwrappers = [1]\npacks = 2", "write each as a table"),
        (RULE.encode("utf-16"), "Save the file as UTF-8"),
    ],
)
def test_a_mistake_denies_and_says_what_to_do(project, text, message):
    project.config(text)
    reply = project.shell("ls")
    assert (reply.decision, message in reply.reason) == ("deny", True), reply


@pytest.mark.parametrize("saved", ["\ufeff" + RULE, RULE.replace("\n", "\r\n"), f"\n\n{RULE}\n\n", RULE.strip()])
def test_a_file_as_people_save_it(project, saved):
    project.config(saved.encode())
    assert project.shell("make").reason == "No,\nnever [hookline: r]"


def test_a_name_that_is_no_hook_is_mentioned_and_blocks_nothing(project):
    project.script("pre-tool/check.sh", "exit 0")
    project.config('disabled = ["pre-tool/chek.sh"]')
    assert project.shell("ls").silent
    assert 'Did you mean "pre-tool/check.sh"?' in project.event("SessionStart").warning


def test_the_published_schema_is_of_use():
    schema = json.loads(SCHEMA.read_text())
    jsonschema.validate(tomllib.loads(RULE + 'unless = { branch = ["a"] }\n[packs.safety]'), schema)
    for wrong in 'comand = "x"', 'on = "pretool"', "path = 1":
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(tomllib.loads(RULE + wrong), schema)
