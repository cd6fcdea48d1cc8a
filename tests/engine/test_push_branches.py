"""For `git push`, `branch` is each branch that the push would update."""

import pytest

from hookline.testing import event, fire

NOT_TO_MAIN = '[[rule]]\nname = "r"\ncommand = "git push"\nbranch = ["main", "release/*"]\ndeny = "No"\n'


@pytest.fixture
def decisions(project):
    project.git("commit", "-q", "--allow-empty", "-m", "start")
    project.git("tag", "v1")
    project.git("switch", "-q", "-c", "feat")

    def decisions(config, expected, **fields):
        project.config(config)
        found = {line: fire(event(shell=line, project_dir=project.root, **fields)).decision for line in expected}
        assert found == expected

    return decisions


def test_from_another_branch(decisions):
    denied = ["HEAD:main", "main", "+main", "refs/heads/main", ":main", "--delete main", "--all", "--mirror", ":"]
    denied += ["feat main", "feat:refs/heads/release/1", '"$SHA:main"', "'refs/heads/*:refs/heads/*'", "--tags main"]
    passed = ["", "feat", "HEAD", "main:feat", "--tags", "v1", "tag main", "-o main", '"fix/$NAME"', "refs/tags/main"]
    passed += ['"$(git branch --show-current)"']
    asked = ['"$BRANCH"', 'HEAD:"$TO"', '"release/$V"']
    expected = dict.fromkeys(denied, "deny") | dict.fromkeys(passed, "") | dict.fromkeys(asked, "ask")
    decisions(NOT_TO_MAIN, {f"git push origin {words}": decision for words, decision in expected.items()})
    lines = {
        'git switch "$b" && git push': "ask",
        'cd "$other" && git push': "ask",
        'cd "$other" && git push origin feat': "",
        "b=$(git rev-parse --abbrev-ref HEAD); git push -u origin $b": "",
        "some-wrapper git push origin main": "ask",
        "some-wrapper git push && git switch main": "",
        "git -c push.default=matching push": "deny",
    }
    decisions(NOT_TO_MAIN, lines)


def test_from_main(project, decisions):
    expected = {"git push": "deny", "git push origin @": "deny", "git push -u origin feat": "", "git push --tags": ""}
    decisions(NOT_TO_MAIN, expected, branch="main")
    project.git("switch", "-q", "main")
    decisions(NOT_TO_MAIN, expected)


def test_the_config_of_git_can_choose_the_destination(project, decisions):
    project.git("config", "branch.feat.merge", "refs/heads/main")
    decisions(NOT_TO_MAIN, {"git push": ""})
    project.git("config", "push.default", "upstream")
    decisions(NOT_TO_MAIN, {"git push": "deny", "git push origin feat": "deny", "git push origin feat:feat": ""})
    project.git("config", "remote.origin.push", "HEAD:refs/heads/other")
    decisions(NOT_TO_MAIN, {"git push": "", "git push fork": "deny"})


def test_an_exception_or_an_allow_covers_only_its_own_branch(decisions):
    rule = '[[rule]]\nname = "r"\ncommand = "git push"\n'
    expected = {"git push origin feat": "", "git push origin feat main": "deny", 'git push origin "$b"': "ask"}
    decisions(rule + 'unless = { branch = "feat" }\ndeny = "No"', expected)
    decisions(rule + 'branch = "feat"\nallow = true', {"git push origin feat": "allow", "git push origin feat x": ""})


def test_force_pushes_can_be_denied_only_on_main(decisions):
    config = '[packs.safety]\n[hook."safety.force-push"]\nbranch = ["main", "release/*"]\n'
    decisions(config, {"git push --force origin main": "deny", "git push --force": "", "git push origin main": ""})


def test_a_handler_is_given_the_destination(project, decisions):
    project.handlers('hook("pre-tool", command="git push")(lambda event: deny(event.branch))')
    for line, branch in {"git push": "feat", "git push origin HEAD:x": "x", "git push origin a main": "main"}.items():
        assert fire(event(shell=line, project_dir=project.root)).reason == branch
    for line, branch in {"git push": "given", "git push origin HEAD:x": "x"}.items():
        assert fire(event(shell=line, project_dir=project.root, branch="given")).reason == branch


def test_examples_can_name_a_destination(project):
    examples = 'matches = ["git push", "git push origin HEAD:main"]\nignores = ["git push origin feat"]\n'
    project.config(NOT_TO_MAIN + examples)
    project.hookline("test")
