import pytest


def test_prints_go_to_the_log(both):
    both.handlers("""
        import os
        print("while loading")

        @hook("pre-tool")
        def noisy(event):
            print("from print")
            os.system("echo from a child")
            return deny("No")
    """)
    reply = both.shell("ls")
    assert (reply.reason, reply.stderr) == ("No [hookline: guards.noisy]",) * 2
    assert both.log.splitlines() == ["while loading", "from print", "from a child"]


def test_a_handler_imports_its_helpers_and_the_projects_modules(both):
    both.write(".hookline/_words.py", "A = 'helper'")
    both.write("app/policy.py", "B = 'project'")
    both.write("json.py", "raise SystemExit('the project must not hide the standard library')")
    source = (
        'import _words, json, secrets\nfrom app import policy\nhook("pre-tool")(lambda e: deny(_words.A + policy.B))'
    )
    both.handlers(source, "secrets")
    assert both.shell("ls").reason.startswith("helperproject")


def test_two_functions_of_one_name_both_run(project):
    project.handlers("""
        @hook("pre-tool", command="make")
        def guard(event): return deny("first")

        @hook("pre-tool", command="ls")
        def guard(event): return deny("second")
    """)
    assert (project.shell("make").decision, project.shell("ls").decision) == ("deny", "deny")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@hook\ndef f(event): ...", "@hook needs an event"),
        ('@hook("pretool")\ndef f(event): ...', '@hook on f: there is no event "pretool". Did you mean "pre-tool"?'),
        ('@hook("pre-tool", paths="x")\ndef f(event): ...', 'paths: unknown key. Did you mean "path"?'),
        ('@hook("pre-tool")\nasync def f(event): ...', "cannot be async"),
        ('@hook("pre-tool")\ndef f(): ...', "takes 0 positional arguments"),
        ('@hook("pre-tool")\ndef f(event): return rewrite(command=object())', "not JSON serializable"),
    ],
)
def test_a_bad_handler_is_refused_with_what_is_wrong(project, source, message):
    project.handlers(source)
    assert message in project.shell("ls").reason


def test_a_verdict_that_the_event_cannot_take_is_a_failure(project):
    project.handlers('hook("session-start")(lambda event: deny("No"))')
    assert "a hook cannot deny at session-start. It said: No" in project.event("SessionStart").warning


def test_a_file_with_a_bom_and_crlf(project):
    project.write(
        ".hookline/a.py", b'\xef\xbb\xbffrom hookline import *\r\nhook("pre-tool")(lambda e: deny("\xc3\xa9"))\r\n'
    )
    assert project.shell("ls", options={"env": {"LC_ALL": "C"}}).reason.startswith("é")


def test_one_handlers_change_of_folder_does_not_reach_the_next(both):
    both.write("FREEZE", "")
    both.handlers('import os\nhook("pre-tool")(lambda event: os.chdir("/"))', "a")
    both.handlers('import os\nhook("pre-tool")(lambda event: deny("Frozen") if os.path.exists("FREEZE") else None)')
    assert both.shell("ls").decision == "deny"


@pytest.mark.parametrize(
    ("file", "before", "loading"),
    [
        ("lib/policy.py", "NO = ''", "import sys\nsys.path.insert(0, 'lib')\nfrom policy import NO"),
        ("lib/policy.py", "NO = ''", "import runpy\nNO = runpy.run_path('lib/policy.py')['NO']"),
        ("policy.py", None, "try:\n    from policy import NO\nexcept ImportError:\n    NO = ''"),
    ],
)
def test_a_changed_module_counts_at_once_however_it_was_loaded(both, file, before, loading):
    if before:
        both.write(file, before)
    both.handlers(f'{loading}\nhook("pre-tool")(lambda event: deny(NO) if NO else None)')
    assert both.shell("ls").silent
    both.write(file, "NO = 'Not now'")
    assert both.shell("ls").reason.startswith("Not now")


def test_handlers_in_a_script_folder_are_not_passed_over(project):
    project.write(".hookline/hooks/pre-tool/g.py", 'from hookline import *\n@hook("pre-tool")\ndef g(event): ...')
    assert "Move it to .hookline/" in project.shell("ls").reason


def test_a_handler_sees_the_branch_that_its_line_switches_to(project):
    project.handlers('hook("pre-tool", command="make")(lambda event: context(event.branch))')
    assert project.shell("git switch -c topic && make").context == "topic"
    assert project.shell("make && git switch -c topic").context == "main"
