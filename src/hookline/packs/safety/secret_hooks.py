"""Declares the hooks for secrets. Every hook call loads this file."""

from __future__ import annotations

from functools import partial

from hookline import IS_WINDOWS, hook, lazy

# A glob that starts with `/**/` matches anywhere. One that starts with `!` is an exception to those above it.
SECRET_FILES = [
    *("/**/*.p12", "/**/*.pfx", "/**/*.jks", "/**/*.keystore", "/**/*.ppk", "/**/*.kdbx"),
    *("!/**/debug.keystore", "!/**/*truststore*", "!/**/*.keystore/"),  # these are public, or a Java package
    *("/**/id_rsa*", "/**/id_dsa*", "/**/id_ecdsa*", "/**/id_ed25519*", "/etc/ssh/ssh_host_*_key"),
    *("/**/.ssh/", "!/**/*.pub", "!/**/known_hosts*", "!/**/authorized_keys", "!/**/.ssh/config"),
    *("/**/*.tfstate", "/**/*.tfstate.b*", "/proc/*/environ", "/etc/*shadow", "/etc/kubernetes/*.conf"),
    *("/run/secrets/", "/var/run/secrets/**/token", "/etc/rancher/k3s/k3s.yaml", "/etc/wireguard/*.conf"),
    # These count only if they hold a secret and are kept out of git.
    *("/**/*.env", "/**/.envrc", "/**/*kubeconfig", "/**/credentials.json", "/**/client_secret*.json"),
    *("/**/secrets.json", "/**/secrets.y*ml", "/**/secrets.toml", "/**/*.tfvars.json", "/**/*adminsdk*.json"),
    *("/**/.env-*", "/**/.env_*", "/**/.env~", "/**/.htpasswd"),
    # These count only if they hold a private key or a secret.
    *("/**/*.pem", "/**/*.key", "!/**/*.key/", "/**/*.p8", "/**/*.ovpn"),
    *("/**/.npmrc", "/**/*.tfvars", "/**/.dev.vars", "/**/*service?account.json"),
    *("~/.gradle/gradle.properties", "~/.m2/settings.xml"),
    # The agents' own logins.
    *("/**/.claude/.credentials.json", "/**/.codex/auth.json", "~/.*/oauth_creds.json", "~/.config/cursor/auth.json"),
    *("~/.local/share/kilo/auth.json", "~/.pi/agent/*auth.json", "~/.cline/data/settings/providers.json"),
    *("~/.local/share/opencode/auth.json", "~/.config/github-copilot/*s.json"),
    # Browsers and password stores.
    *("~/**/Login Data", "~/.config/**/Cookies", "~/Library/**/Cookies", "~/**/key4.db", "~/**/cookies.sqlite"),
    *("~/.mozilla/**/logins.json", "~/Library/**/logins.json", "~/Library/Keychains/", "~/.local/share/keyrings/"),
    *("~/.password-store/", "/**/.gnupg/private-keys-v1.d/", "~/.config/sops/age/", "~/.vault-token"),
    *("/**/.gnupg/secring.gpg", "/**/wallet.dat"),
    # Clouds and databases. The first is the file of AWS, Terraform, Cargo and RubyGems.
    *("~/.*/credentials*", "~/.aws/sso/", "~/.aws/cli/cache/", "/**/.kube/config"),
    *("/**/.aws/credentials", "~/.azure/*Token*", "~/.azure/*token*", "~/.mylogin.cnf"),
    *("/**/.config/gcloud/*credentials*", "~/.config/gcloud/access_tokens.db", "~/.config/doctl/config.yaml"),
    *("~/.fly/config.yml", "~/.config/rclone/rclone.conf", "~/.s3cfg", "~/.databrickscfg", "/**/.pgpass", "~/.my.cnf"),
    *("~/.boto", "~/.terraformrc", "~/.kaggle/kaggle.json", "~/.config/stripe/config.toml", "~/**/.wrangler/config/"),
    *("~/**/com.vercel.cli/auth.json", "~/**/configstore/firebase-tools.json", "~/**/netlify/config.json"),
    # Git hosts and package registries.
    *("/**/.netrc", "/**/.git-credentials", "~/.config/git/credentials", "/**/.pypirc"),
    *("/**/.config/gh/hosts.yml", "~/.config/hub", "~/.config/glab-cli/config.yml"),
    *("/**/.docker/config.json", "~/.config/containers/auth.json", "~/.config/composer/auth.json"),
    *("~/.config/pypoetry/auth.toml", "~/.cache/huggingface/token", "~/.cache/huggingface/stored_tokens"),
    *("/**/.env", "/**/.env.*", "!/**/.env/"),  # a folder with this name is a virtualenv
    *("!/**/.env*.example", "!/**/.env*.sample", "!/**/.env*.template", "!/**/.env*.dist", "!/**/.env*.defaults"),
    *("!/**/.env*.schema", "!/**/.env*.md", "!/**/.env*.ts", "!/**/.env*.js", "!/**/.env*.tpl", "!/**/.env*.tmpl"),
    "!/**/.env.example.*",
]
# Windows's own stores, and the files above that programs keep in another place there.
WINDOWS_SECRET_FILES = [
    *("~/AppData/*/Microsoft/Credentials/", "~/AppData/*/Microsoft/Vault/", "~/AppData/Roaming/Microsoft/Protect/"),
    *("/Windows/System32/config/SAM", "/Windows/System32/config/SECURITY", "/ProgramData/ssh/ssh_host_*_key"),
    *("~/AppData/**/Cookies", "~/AppData/**/logins.json", "~/AppData/Roaming/Microsoft/UserSecrets/"),
    *("~/AppData/Roaming/gnupg/private-keys-v1.d/", "~/AppData/Roaming/sops/age/", "~/_netrc"),
    *("~/AppData/Roaming/gcloud/*credentials*", "~/AppData/Roaming/gcloud/access_tokens.db"),
    *("~/AppData/Roaming/terraform.d/credentials*", "~/AppData/Roaming/rclone/rclone.conf"),
    *("~/AppData/Roaming/doctl/config.yaml", "~/AppData/Roaming/postgresql/pgpass.conf"),
    *("~/AppData/Roaming/GitHub CLI/hosts.yml", "~/AppData/Local/github-copilot/*s.json"),
    *("~/AppData/Roaming/Composer/auth.json", "~/AppData/Roaming/pypoetry/auth.toml"),
]
if IS_WINDOWS:
    SECRET_FILES += WINDOWS_SECRET_FILES

_guard = partial(hook, "pre-tool", pure=True)
_PACK = "hookline.packs.safety"


def declare() -> None:
    _guard(name="tokens.write", tool=["write", "shell", "mcp"])(lazy(f"{_PACK}.tokens", "check_call"))
    hook("post-tool", name="tokens.mask", pure=True)(lazy(f"{_PACK}.tokens", "mask_result"))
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
