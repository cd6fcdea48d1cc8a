import base64
import random
import re
import string
import uuid
from pathlib import Path

import pytest

from hookline.base import redact

S = "hunter2XYZ"


@pytest.mark.parametrize(
    "line",
    [
        *(f"{name}={S} make" for name in ("API_KEY", "GITHUB_TOKEN", "PGPASSWORD", "db_pass", "STRIPE_KEY", "PASS")),
        f'export AWS_SECRET_ACCESS_KEY="a {S} b"',
        f"export SECRET='a \"{S}'; ls",
        f"PASSWORD=a'b c'{S} ls",
        f"cxas --oauth-token {S} push",
        f"tool --password={S}",
        f"tool --api-key '{S} x'",
        f"git clone https://me:{S}@example.com/a.git",
        f"psql postgres://me:a@{S}@db/app",
        f"git push https://0123456789{S}@example.com/a.git",
        f"curl 'https://example.com/?a=1&access_token={S}&b=2'",
        f"curl 'https://example.com/?sig={S}'",
        f'curl -H "Authorization: Basic {S}" example.com',
        f"curl -H 'X-Api-Key: {S}' example.com",
        f"curl -H 'Cookie: a=1; id={S}' example.com",
        f"curl -su me:{S} example.com",
        f"""curl -d '{{"user": "me", "password": "{S}"}}' example.com""",
        f'curl -d "{{\\"token\\":\\"{S}\\"}}" example.com',
        f"mysql -u root -p{S} app",
        f"docker login -u me -p {S}",
        f"sshpass -p {S} ssh host",
        f"echo {S} | docker login --password-stdin",
        f"aws configure set aws_secret_access_key {S}",
        f"npm config set //host/:_authToken {S}",
        f"gh secret set NAME --body {S}",
        f"""psql -c "alter user me password '{S}'" """,
        f"echo ghp_0123456789{S}",
        f"echo '-----BEGIN RSA PRIVATE KEY-----\n{S}\n-----END RSA PRIVATE KEY-----'",
    ],
)
def test_a_secret_is_masked(line):
    masked = redact.secrets(line, 1000)
    assert S not in masked
    assert redact.MASK in masked


@pytest.mark.parametrize(
    "line",
    [
        'curl -H "Accept: */*" https://example.com:8080/a@b',
        'TOKEN=$(gh auth token) tool --token "$TOKEN"',
        "git commit --author Me -m 'Fix the token parser'",
        "mkdir -p src && ssh -p 22 host && docker run -p 80:80 -u 1:1 image",
        "PATH=/bin ls tokens/ keys.py; sort -k 2",
        "pip install scikit-learn sk-learn-extras-for-everybody",
    ],
)
def test_what_is_no_secret_stays(line):
    assert redact.secrets(line, 1000) == line


def test_a_secret_at_the_limit_is_not_half_kept():
    assert "hun" not in redact.secrets(f"echo {'x' * 80} https://me:{S}@host", 100)


def test_heredoc_bodies_go_unless_a_shell_runs_them():
    line = "cat > a <<'EOF' && ls\nprivate\nEOF\nbash <<SH\nmake\nSH\ngit commit -m \"$(cat <<-X\n\tprivate\n\tX\n)\""
    assert redact.heredocs(line) == line.replace("\tprivate", redact.MASK).replace("private", redact.MASK)


def test_any_text_can_be_masked():
    chance = random.Random(4)
    pieces = ["token", "=", '"', "'", "\\", " ", "<<", "E", "\n", "://", ":", "@", "--", "secret", "-p", "mysql", "$"]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 60)))
        assert len(redact.secrets(redact.heredocs(text), 50)) <= 51


def kept(line):
    return redact.secrets(redact.heredocs(line), 8000)


@pytest.mark.parametrize(
    "line",
    [
        f"mysql -h x \\\n -p{S}",
        f"docker login \\\n -u a \\\n -p {S}",
        f"tool --password \\\n  {S}",
        f"curl -u admin:'{S}' x",
        f"curl -b sid={S} x",
        f'curl --cookie "a=1; sid={S}" x',
        f"tool --privateKey {S} --accessKey={S}",
        f"keytool -storepass {S}",
        f"sqlcmd -U sa -P {S}",
        f"docker login --password-stdin <<< {S}",
        f"psql postgres://me@corp.com:{S}@h/db",
        f"psql postgres://me:a/{S}@h/db",
        *(f"{name}={S} make" for name in ("DBPASS", "DB_PW", "AUTHORIZATION")),
        f"TOKEN=$'{S}' make",
        f"""curl -d '{{"password" : "{S}"}}' x""",
        f"""python -c "os.environ['API_TOKEN']='{S}'" """,
        f"# don't\nTOKEN='a {S}' make",
        f"echo 'a {S}' > f",
        f"printf '%s\n' \"{S}\">>f",
        f"echo {S} | tee f",
        f"tee f <<< 'a {S}'",
        f"cat <<A >a; cat <<B >b\n{S}\nA\n{S}\nB",
        f"cat > a <<'END OF'\n{S}\nEND OF",
        f"bash <<X\ncat > a <<Y\n{S}\nY\nX",
    ],
)
def test_a_secret_or_a_files_text_goes_and_the_next_command_stays(line):
    masked = kept(f"{line}\nmake 'all'")
    assert S not in masked
    assert masked.endswith("\nmake 'all'")


def test_a_closing_quote_opens_no_value():
    line = 'git commit -m "auth: fix" && git push -f origin "main"'
    assert kept(line) == line.replace("fix", redact.MASK)


@pytest.mark.parametrize(
    "line",
    [
        'grep -r "token:" src && rm -rf "build"',
        """bash -c 'grep "token:" src && rm -rf "build"'""",
        'grep "echo x" a; rm "b" > f',
        "echo a >&2; echo b > /dev/null; echo c 2>&1",
        'echo "$(make)" > f',
        "bash <<< 'make all'",
        "BYPASS=1 curl -b jar.txt x",
    ],
)
def test_commands_stay(line):
    assert kept(line) == line


def made_up(kind, chance):
    """Secrets are made at run time, so that no scanner finds one in the repository."""
    return {
        "base64": base64.b64encode(chance.randbytes(chance.choice([30, 32, 64]))).decode(),
        "random": "".join(chance.choices(string.ascii_letters + string.digits, k=chance.choice([24, 32, 40]))),
        "lower": "".join(chance.choices(string.ascii_lowercase + string.digits, k=25)),
        "hex": chance.randbytes(chance.choice([16, 20, 32])).hex(),
        "uuid": str(uuid.UUID(bytes=chance.randbytes(16))),
        "password": f"Tiger{chance.randint(10, 9999)}{chance.choice(['', '!', 'x'])}",
        "word": "swordfish",
    }[kind]


def lines(name):
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()


def has_a_part_of(secret, text):
    return any(secret[start : start + 12] in text for start in range(max(1, len(secret) - 11)))


def test_the_secrets_of_many_programs_are_masked():
    chance = random.Random(1)
    leaks = []
    for template in lines("lines_with_secrets.txt"):
        secrets = {kind: made_up(kind, chance) for kind in re.findall(r"«(\w+)»", template)}
        line = template
        for kind, secret in secrets.items():
            line = line.replace(f"«{kind}»", secret)
        masked = kept(line)
        leaks += [masked for secret in secrets.values() if has_a_part_of(secret, masked)]
    assert leaks == []


def test_paths_names_and_hashes_stay():
    ordinary = lines("lines_without_secrets.txt")
    assert [kept(line) for line in ordinary] == ordinary


@pytest.mark.parametrize("kind", ["base64", "random", "hex", "uuid"])
def test_random_text_is_masked_with_nothing_to_mark_it(kind):
    chance = random.Random(2)
    secrets = [made_up(kind, chance) for _ in range(300)]
    assert [secret for secret in secrets if secret in redact.whole(f"it failed with {secret}")] == []


def test_the_values_of_secret_variables_are_masked(monkeypatch, tmp_path):
    monkeypatch.setenv("DEPLOY_TOKEN", "plain words")
    monkeypatch.setenv("APP_CREDENTIALS", str(tmp_path))
    monkeypatch.setenv("USE_AUTH", "true")
    monkeypatch.setenv("APP_TITLE", "visible")
    assert redact.whole(f"plain words, true, visible {tmp_path}") == f"•••, true, visible {tmp_path}"


def test_the_name_of_a_stored_secret_and_the_next_command_stay():
    assert (
        kept("echo swordfish | vercel env add API_KEY && git push") == "echo ••• | vercel env add API_KEY && git push"
    )
