"""Declares the hooks for secrets. Every hook call loads this file."""

from __future__ import annotations

from functools import partial

from hookline import hook, lazy

# A glob that starts with `/**/` matches anywhere. One that starts with `!` is an exception to those above it.
SECRET_FILES = [
    "/**/.ssh/",
    "!/**/*.pub",
    "!/**/known_hosts*",
    "!/**/authorized_keys",
    "!/**/.ssh/config",
    "/**/.env",
    "/**/.env.*",
    "/**/id_rsa",
    "/**/id_dsa",
    "/**/id_ecdsa",
    "/**/id_ed25519",
    "/**/*.pem",  # only if it holds a private key
    "~/.aws/credentials",
    "~/.aws/sso/",
    "~/.azure/*[Tt]oken*",
    "~/.kube/config",
    "~/.docker/config.json",
    "~/.config/gcloud/*credentials*",
    "~/.config/gcloud/access_tokens.db",
    "~/.config/gh/hosts.yml",
    "~/.netrc",
    "~/.git-credentials",
    "~/.npmrc",
    "~/.pypirc",
    "~/.pgpass",
    "!/**/.env*.example",
    "!/**/.env*.sample",
    "!/**/.env*.template",
    "!/**/.env*.dist",
    "!/**/.env*.defaults",
    "!/**/.env*.schema",
    "!/**/.env*.md",
    "!/**/.env*.ts",
    "!/**/.env*.js",
    "!/**/.env*.tpl",
    "!/**/.env*.tmpl",
    "!/**/.env.example.*",
    "!/**/.env/",  # a folder with this name is a virtualenv
]

_guard = partial(hook, "pre-tool", pure=True)
_PACK = "hookline.packs.safety"


def declare() -> None:
    _guard(
        name="secrets",
        tool=["read", "mcp", "other"],  # an unknown tool may show a file that it is taken to write
        path=SECRET_FILES,
        matches=["cat .env", "grep KEY config/.env.production", "base64 < ~/.ssh/id_ed25519", "cat ~/.aws/credentials"],
        ignores=["cat .env.example", "cp .env.example .env", "cat ~/.ssh/id_rsa.pub", "source .env && make"],
    )(lazy(f"{_PACK}.secrets", "check_paths"))
    hook("pre-prompt", name="secrets", pure=True, path=SECRET_FILES)(lazy(f"{_PACK}.secrets", "check_prompt"))
    _guard(name="secrets", tool="Grep")(lazy(f"{_PACK}.searches", "check_tool"))
    _guard(
        name="secrets",
        command=["grep|egrep|fgrep -r|-R|--recursive", "rg -g|--glob|--iglob|-u|--hidden"],
        matches=["grep -r KEY --include='.env*' .", "rg -g '*.pem' BEGIN"],
        ignores=["grep -rl KEY --include='.env*' .", "rg -g '*.py' KEY"],
    )(lazy(f"{_PACK}.searches", "check_commands"))
    _guard(
        name="secrets",
        command=["find -exec|-execdir", "xargs"],
        matches=["find . -name .env -exec cat {} +"],
        ignores=["find . -name .env -exec ls -l {} +"],
    )(lazy(f"{_PACK}.searches", "check_found_files"))
