"""`safety.tokens`: masking tokens in a result, and keeping them and their masks out of files."""

import json
import re

import pytest

from hookline.testing import event, fire
from tests.agents.rig import HOSTS, Agent
from tests.packs.made_up_secrets import GITHUB, TOKENS, chance, private_key

MASK = r"\[hookline masked [\w ]+\]"


@pytest.fixture
def says(project):
    project.config("[packs.safety]")
    return lambda name="pre-tool", **given: fire(event(name, project_dir=project.root, **given))


@pytest.fixture
def seen(says):
    def seen(text):
        verdict = says("post-tool", shell="make", output=text)
        return text if verdict.output is None else re.sub(MASK, "#", verdict.output["stdout"])

    return seen


@pytest.mark.parametrize("form", ["{}", 'KEY="{}"\r\n', "https://x:{}@host/", "é\n{}.", r"a\n{}", "\x1b[31m{}\x1b[0m"])
def test_each_token_is_masked_and_nothing_around_it(seen, form):
    assert seen(" ".join(map(form.format, TOKENS))) == " ".join([form.format("#")] * len(TOKENS))


@pytest.mark.parametrize("filler", ["Zm9v+/", "some text "], ids=["base64", "text"])
def test_a_token_is_found_anywhere_in_a_large_result(seen, filler):
    """A large text is searched in blocks of 64 KiB, so the token is moved across the end of one."""
    padding = filler * 40_000
    for token in GITHUB, TOKENS[3]:
        for start in range((2 << 16) - 60, (2 << 16) + 20, 7):
            before, after = padding[:start] + "=", "=" + padding
            assert seen(before + token + after) == f"{before}#{after}"


def test_an_aws_secret_is_known_by_its_name(seen):
    for form in "aws_secret_access_key = {}\n", '{{"SecretAccessKey": "{}"}}':
        assert seen(form.format(chance(39) + "/")) == form.format("#")


@pytest.mark.parametrize("form", ["{}\n", "{}\r\n", r"{}\n", '  "{}\\n" +\n', "deployment/keys.txt:12:{}\n"])
def test_a_private_key_is_masked_line_by_line(seen, form):
    header, *body, footer = private_key().splitlines()
    wanted = "".join(map(form.format, [header, *["#"] * len(body), footer]))
    assert seen("".join(map(form.format, [header, *body, footer]))) == wanted
    assert seen(f"{header}\n{body[0]}\nall the rest") == f"{header}\n#\nall the rest"


def test_examples_and_look_alikes_are_left_alone(seen):
    header, *_, footer = private_key().splitlines()
    text = "\n".join(
        [
            "AKIA" + "IOSFODNN7EXAMPLE aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
            "ghp_" + "x" * 36 + " ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
            "sk-proj-" + "put-the-key-of-the-project-here-before-running-anything",
            "hf_" + "convertCheckpointToSafeTensorsFile npm_config_registry_for_the_whole_company",
            f"task-{chance(48)} x{GITHUB} sk_test_{chance(24)} ?X-Amz-Credential={TOKENS[3]}%2F",
            f'START = "{header}"\nEND = "{footer}"\nHASH = "{chance(64)}"',
            f"{header}\n...\n{footer}",
            private_key().replace("RSA PRIVATE KEY", "CERTIFICATE"),
        ]
    )
    assert seen(text) == text


def test_a_result_keeps_its_shape_and_the_user_is_told(says):
    image = {"type": "image", "data": chance(400)}
    result = {"content": [{"type": "text", "text": "ok"}, image], "structuredContent": {"n": 1, "key": GITHUB}}
    verdict = says("post-tool", tool_name="mcp__db__query", tool_response=result)
    assert json.loads(re.sub(MASK, GITHUB, json.dumps(verdict.output))) == result
    assert GITHUB not in str(verdict)
    assert "GitHub token" in verdict.warnings[0]
    assert says("post-tool", shell=f"echo {GITHUB}", output=GITHUB).output is None


def test_a_mask_cannot_be_written_back(says, project):
    mask = says("post-tool", shell="make", output=GITHUB).output["stdout"]
    project.write("a.py", f'KEY = "{GITHUB}"')
    calls = [
        {"file": "a.py", "content": f'KEY = "{mask}"\nB = 1'},
        {"tool_name": "Edit", "tool_input": {"file_path": "b.py", "old_string": "x", "new_string": mask}},
        {"shell": f"cat > a.py <<'END'\nKEY = '{mask}'\nEND"},
        {"shell": f"python3 - <<'END'\npath.write_text('{mask}')\nEND"},
        {"tool_name": "mcp__github__push_files", "tool_input": {"files": [{"content": mask}]}},
    ]
    assert [says(**call).decision for call in calls] == ["deny"] * len(calls)
    project.write("saved.txt", mask)
    assert says(file="saved.txt", content=f"{mask} more").decision == ""
    assert says(file="notes.md", content="It shows [hookline masked …].").decision == ""


def test_writing_a_token_where_git_would_take_it_is_asked_about(says, project):
    project.write(".gitignore", ".env\n*.local\n")
    project.write("tracked.local", "")
    project.git("add", "-f", "tracked.local")
    project.write("has.py", GITHUB)
    names = ["new/folder/a.py", "tracked.local", ".env", "a.local", "has.py", "../outside.txt"]
    assert [name for name in names if says(file=name, content=f"A={GITHUB}").decision == "ask"] == names[:2]
    assert says(file="deploy.txt", content=private_key()).decision == "ask"
    lines = [
        f"echo A={GITHUB} >> a.py",
        f"printf %s {GITHUB} | tee a.py",
        f"cat > a.py <<'END'\n{GITHUB}\nEND",
        f"sed -i s/KEY/{GITHUB}/ a.py",
        f"echo A={GITHUB} >> .env; echo done > a.py",
        f"cat > .env <<A\n{GITHUB}\nA\ncat > a.py <<B\nx\nB",
        f"curl -H 'Authorization: {GITHUB}' example.com > a.json",
        f"echo {GITHUB} | gh auth login --with-token > login.txt",
    ]
    assert [line for line in lines if says(shell=line).decision == "ask"] == lines[:4]
    assert GITHUB not in says(shell=lines[0]).reason


def test_no_line_of_a_key_that_a_hook_prints_is_logged(both):
    key = private_key(size=48 * 5 + 4)  # its last line is short
    both.write("key.txt", key + "between\n" + key.rpartition("-----END")[0] + "cut off\nafter\n")
    both.handlers("""
        @hook("pre-tool")
        def leaky(event):
            for line in open(event.project_dir + "/key.txt"):
                print(line.strip())
    """)
    both.shell("ls")
    header, *_, footer = key.splitlines()
    assert both.log == f"{header}•••{footer}\nbetween\n{header}•••cut off\nafter\n"


@pytest.mark.real
@pytest.mark.parametrize("host", HOSTS)
def test_a_real_agent_gives_the_model_only_the_mask(project, host):
    agent = Agent(host, project)
    project.config("[packs.safety]")
    key = private_key(size=200)
    project.write("notes.txt", f"before {GITHUB} after\n{key}")
    # On a busy machine, Qwen Code can lose the output of a command that ends at once.
    run = agent.run("cat notes.txt; sleep 0.5", agent.read("notes.txt"))
    mask = r"\*+" if host == "droid" else MASK  # Droid masks these itself, before any hook sees them
    assert len(re.findall(f"before {mask} after", run.seen)) == 2
    assert [secret for secret in [GITHUB, *key.splitlines()[1:-1]] if secret in json.dumps(run.main)] == []
    assert GITHUB not in str(project.journal(1)) + project.log
    assert GITHUB in project.read("notes.txt")
