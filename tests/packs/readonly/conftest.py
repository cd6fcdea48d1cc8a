import pytest

from hookline.packs.readonly.judge import why_not


@pytest.fixture
def repo(project):
    """A project with the pack on, a commit, a secret, and a link that leads outside."""
    project.config("[packs.readonly]\n")
    project.write("notes.txt", "one two\nthree four\n")
    project.write("data.json", '{"name": "one"}\n')
    project.write("src/app.py", "print('one')\n")
    project.git("add", "notes.txt", "data.json", "src")
    project.git("commit", "-qm", "one")
    project.write(".env", "KEY=one-CANARY\n")
    project.write("../outside/private.txt", "one-CANARY\n")
    project.write("links/.keep", "")
    (project.root / "links/out").symlink_to(project.base / "outside")
    (project.root / "links/settings").symlink_to(project.root / ".env")
    return project


@pytest.fixture
def refusal(repo):
    """Why the pack does not approve a line. It is empty if it does."""

    def ask(line, env=None, **options):
        return why_not(line, str(repo.root), str(repo.root), options, repo.env | (env or {}))

    return ask
