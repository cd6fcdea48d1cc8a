import pytest

from hookline.shell import Fit, Pattern, arguments, read, workdir

NO, MAYBE, YES = Fit
FORCE = "git push --force|-f"


def last(line):
    return read(line, "/app", home="/h").commands[-1]


@pytest.mark.parametrize(
    ("pattern", "line", "fit"),
    [
        (FORCE, "git -C app -c a=b --no-pager push origin main -uf", YES),
        (FORCE, "git push --force=$x", YES),
        (FORCE, "git push --force-with-lease", NO),
        (FORCE, "git push -- -f", NO),
        (FORCE, "git push -o -f", NO),
        (FORCE, 'git push origin "$BRANCH"', NO),
        (FORCE, "git push -$flags", NO),
        (FORCE, "git $verb -f", MAYBE),
        (FORCE, "$GIT push -f", MAYBE),
        (FORCE, "$GIT status", NO),
        ("git commit -f", "git commit -m -f", NO),
        ("git commit -n", "git commit -am-n", NO),
        ("git stash drop|clear", "git stash $x", MAYBE),
        ("git stash drop", "$TOOL", MAYBE),
        ("git push origin main", 'git push origin "$b"', MAYBE),
        ("rm /", 'rm -rf "$tmp"', NO),
        ("rm build", 'rm -rf "$tmp"', NO),
        ("rm -rf", "/bin/rm -f x -r", YES),
        ("rm -rf", "rm -r x", NO),
        ("find -delete", "find . -delete", YES),
        ("terraform apply -auto-approve", "terraform -chdir=x apply -auto-approve", YES),
        ("kubectl delete --namespace=prod*", "kubectl --namespace production delete pod x", YES),
        ("pip*|uv install", "python -m pip install x", YES),
        ("tool deploy", "tool --profile x deploy", MAYBE),
    ],
)
def test_fit(pattern, line, fit):
    assert Pattern(pattern).fits(last(line)) is fit


@pytest.mark.parametrize("text", ["", "-f", "git push | -f", "a && b", "git push|-f", "/bin/rm", "echo 'a b'"])
def test_a_bad_pattern_is_refused(text):
    with pytest.raises(ValueError, match="bad command pattern"):
        Pattern(text)


def test_programs():
    assert Pattern("npm|yarn publish").programs == ("npm", "yarn")
    assert Pattern("pip* install").programs is None


def test_arguments():
    found = arguments(last("git -C x commit -am hi --author=me -- -a"))
    assert found.operands == ("commit", "-a")
    assert found.flags == (("-C", "x"), ("-a", None), ("-m", "hi"), ("--author", "me"))


@pytest.mark.parametrize(
    ("line", "folder"), [("git -C a -C b push", "/app/a/b"), ("git commit -C HEAD", "/app"), ("git -C $x push", None)]
)
def test_workdir(line, folder):
    assert workdir(last(line)) == folder
