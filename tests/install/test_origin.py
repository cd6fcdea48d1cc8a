"""`init` notes where Hookline came from. test_fresh_clone.py does that with a real install."""

import json
import tomllib

import pytest

from hookline import __version__

COMMIT = "0123456789" * 4


def init_as_installed_from(box, url, **vcs):
    """pip writes this file (PEP 610). A folder on PYTHONPATH is searched before the real installation."""
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT, **vcs}}
    box.write("../site/hookline-0.dist-info/direct_url.json", json.dumps(origin))
    box.hookline("init", "--host", "claude", env={"PYTHONPATH": str(box.base / "site")})
    return tomllib.loads((box.root / ".hookline/config.toml").read_text("utf-8-sig")).get("install")


@pytest.mark.parametrize(
    ("url", "revision", "expected"),
    [
        ("https://example.com/hookline", f"v{__version__}", f"git+https://example.com/hookline@v{__version__}"),
        ("ssh://git@example.com/hookline", "main", f"git+ssh://git@example.com/hookline@{COMMIT}"),
        ("https://token@example.com/hookline", "main", None),
        ("https://me:word@example.com/hookline", "main", None),
        ("https://example.com/hookline?token=word", "main", None),
    ],
)
def test_a_url_is_pinned_unless_it_may_hold_credentials(bare, url, revision, expected):
    assert init_as_installed_from(bare, url, requested_revision=revision) == expected
    bare.hookline("uninstall")
    assert not (bare.root / ".hookline").exists()


@pytest.mark.parametrize("config", ["\ufeffversion = 1\r\n[packs.safety]\r\n", "\ufeff[packs.safety]", "version = 1"])
def test_it_is_added_to_a_config_that_is_there(bare, config):
    bare.config(config.encode())
    assert init_as_installed_from(bare, "https://example.com/hookline") == f"git+https://example.com/hookline@{COMMIT}"


def test_an_empty_value_is_kept_and_an_option_is_a_mistake(bare):
    bare.config('install = ""')
    assert init_as_installed_from(bare, "https://example.com/hookline") == ""
    bare.config('install = "--index-url=x"')
    assert "install: expected one URL or path" in bare.hookline("list", code=1).stderr
