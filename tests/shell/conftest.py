import pytest

from hookline.testing import event, fire

CONFIG = """
[packs.safety]

[[rule]]
name = "guarded"
tool = "write"
path = "guarded.txt"
deny = "No."

[[rule]]
name = "publish"
command = "npm publish"
deny = "No."
"""


@pytest.fixture
def decide(tmp_path):
    """The decision on a line, in a project at `tmp_path` with the safety pack, a guarded file and a guarded command."""
    (tmp_path / ".hookline").mkdir()
    (tmp_path / ".hookline/config.toml").write_text(CONFIG)
    (tmp_path / ".env").write_text("API_KEY=made-up-value-1234\n")
    return lambda line, **fields: fire(event(shell=line, project_dir=tmp_path, **fields)).decision
