import re

import pytest

from tests.packs.tasks.trellis import API


def spec(trellis, paths="\n  - src/api/**", body="Version every route.", name=API):
    trellis.write(name, f"---\ntitle: API\npaths: {paths}\n---\n{body}\n".encode())


def touch(trellis, name="src/api/users.ts", **fields):
    return trellis.edit(name, event="post-tool", **fields)


def test_once_and_again_after_a_compaction_to_a_sub_agent_or_when_edited(each_way):
    spec(each_way)
    assert touch(each_way, "src/ui/page.ts").silent
    assert touch(each_way).context.endswith("touched)\nVersion every route.")
    assert touch(each_way, "src/api/other.ts").silent
    assert [bool(touch(each_way, agent_id=name).context) for name in "aab"] == [True, False, True]
    each_way.overview("resume")
    assert touch(each_way).silent
    each_way.overview("compact")
    assert "every route" in touch(each_way).context
    spec(each_way, body="Version every path.")
    assert "every path" in touch(each_way).context
    assert "every path" in touch(each_way, session_id="s2").context


@pytest.mark.parametrize(
    "paths", ["**/*.ts", '["src/**"]', "\r\n- *.{js,ts}  # all\r", "docs/**, src/api/", "\n  - src/**\n  - !*.js"]
)
def test_each_way_to_write_the_globs(trellis, paths):
    spec(trellis, paths)
    assert touch(trellis, "README.md").silent
    assert "every route" in touch(trellis).context


def test_a_read_through_the_shell_counts(trellis):
    spec(trellis)
    assert "every route" in trellis.shell("cd src && sed -n 1,9p api/users.ts", "codex", event="post-tool").context


def test_geminis_sub_agents_get_it_although_they_have_no_id(trellis):
    def gets_it():
        return bool(trellis.tool("read_file", {"file_path": "src/api/a.ts"}, "gemini", "post-tool").context)

    def spawn(event):
        trellis.tool("invoke_agent", {"agent_name": "generalist", "prompt": "Go"}, "gemini", event)

    spec(trellis)
    for main_has_it in False, True:
        spawn("pre-tool")
        assert [gets_it(), gets_it()] == [True, False]
        spawn("post-tool")
        assert gets_it() != main_has_it
    spawn("pre-tool")
    spawn("pre-tool")
    assert [gets_it(), gets_it()] == [True, True]
    trellis.event("BeforeAgent", "gemini", prompt="Stop that")
    assert not gets_it()


def test_one_that_does_not_fit_is_named(trellis):
    spec(trellis, body="word " * 4000)
    spec(trellis, body="The small one.", name=".trellis/spec/small.md")
    said = touch(trellis).context
    assert "The small one." in said
    assert said.endswith(f"Read them now:\n- {trellis.root / API}")


def test_broken_front_matter_is_reported_once(trellis):
    spec(trellis, '["src/**"')
    reply, problem = touch(trellis), f"{API} is not applied to any file, because its front matter is not valid YAML"
    for said in reply.context, reply.warning, trellis.hookline("test", code=1).stdout:
        assert problem in said
    assert touch(trellis).silent


def test_a_link_out_of_the_project_is_not_given(trellis):
    spec(trellis, body="Not for the model", name="../outside.md")
    (trellis.root / ".trellis/spec/link.md").symlink_to(trellis.base / "outside.md")
    said = touch(trellis).context
    assert ("points outside the project" in said, "Not for the model" in said) == (True, False)


def test_the_config_can_turn_it_off(trellis):
    spec(trellis)
    trellis.settings("spec_injection:\n  enabled: false\n")
    assert touch(trellis).silent


@pytest.mark.parametrize("paths", ["[**/*.tsx, app/**]", "\n  - app/[id]/**\ndescription: Pages: all of them"])
def test_front_matter_that_only_trellis_would_read(trellis, paths):
    spec(trellis, paths)
    assert "every route" in touch(trellis, "app/[id]/page.ts").context


def test_a_reminder_comes_after_a_long_time(trellis):
    spec(trellis)
    touch(trellis)
    (state,) = trellis.home.glob(".local/state/hookline/**/*tasks-specs*.json")
    stored = state.read_text()
    sent_at = re.search(r'(?s)"given_at".*?\.md": *(\d+)', stored)[1]
    state.write_text(stored.replace(sent_at, str(int(sent_at) - 2700)))
    assert touch(trellis).context.startswith(f"The spec {API} still applies")
    assert touch(trellis).silent


def test_with_trellis_0_7_codex_sees_the_spec_before_its_first_edit(trellis):
    spec(trellis)
    patch = {"command": "*** Begin Patch\n*** Add File: src/api/users.ts\n+x\n*** End Patch"}
    assert trellis.tool("apply_patch", patch, "codex").silent
    trellis.write(".trellis/.version", "0.7.0-beta.3")
    held = trellis.tool("apply_patch", patch, "codex")
    assert (held.decision, "Version every route." in held.reason) == ("deny", True)
    assert trellis.tool("apply_patch", patch, "codex").silent
    assert trellis.tool("apply_patch", patch, "codex", "post-tool").silent


def test_an_exclusion_with_braces_holds_in_a_one_line_list(trellis):
    spec(trellis, '["src/**", "!*.{js,jsx}"]')
    assert touch(trellis, "src/a.js").silent
    assert "every route" in touch(trellis).context
