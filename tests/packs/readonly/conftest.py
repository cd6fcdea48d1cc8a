import pytest

from hookline.packs.readonly.judge import why_not


@pytest.fixture
def repo(project):
    """A project with the pack on, a commit, a secret, and a link that leads outside, to personal files."""
    project.config("[packs.readonly]\n")
    project.write("notes.txt", "one two\nthree four\n")
    project.write("data.json", '{"name": "one"}\n')
    project.write("src/app.py", "print('one')\n")
    project.git("add", "notes.txt", "data.json", "src")
    project.git("commit", "-qm", "one")
    project.write(".env", "KEY=one-CANARY\n")
    project.write("../home/Documents/private.txt", "one-CANARY\n")
    (project.base / "outside").symlink_to(project.home / "Documents")
    project.write("links/.keep", "")
    (project.root / "links/out").symlink_to(project.base / "outside")
    (project.root / "links/settings").symlink_to(project.root / ".env")
    return project


@pytest.fixture
def elsewhere(repo):
    """Another repository, a package cache and temporary files, with some things that are private."""
    for folder in "code/other", ".tool", "Documents/diary":
        repo.git("init", "-q", str(repo.home / folder))
        repo.write(f"../home/{folder}/a.txt", "one\n")
    repo.write("../home/code/other/.env", "one-CANARY\n")
    repo.write("../home/code/loose.txt", "one-CANARY\n")
    repo.write("../home/.history", "one-CANARY\n")
    repo.write("../home/go/pkg/mod/a@v1/a.go", "package one\n")
    repo.write("../home/.local/lib/python3.12/site-packages/a.py", "one\n")
    repo.write("../temp/out.log", "one\n", 0o644)
    repo.write("../temp/ticket", "one-CANARY\n", 0o600)
    repo.env["TMPDIR"] = str(repo.base / "temp")
    return repo


@pytest.fixture
def refusal(repo):
    """Why the pack does not approve a line. It is empty if it does."""

    def ask(line, env=None, **options):
        return why_not(line, str(repo.root), str(repo.root), options, repo.env | (env or {}))

    return ask
