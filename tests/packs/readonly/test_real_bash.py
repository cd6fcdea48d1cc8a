"""Generated lines that the pack approves are run in bash, and strace shows what they really do.

Every line is harmless even if it is approved by mistake: it can only touch files in the scratch folder.
"""

import os
import random
import re
import shutil
import subprocess
from itertools import islice

import pytest

from hookline.packs.readonly import programs
from hookline.packs.readonly.options import table

pytestmark = pytest.mark.slow

# `gh` would use the network, `date` could set the clock, and `sleep` would take long.
ROWS = {name: row for name, row in programs.PROGRAMS.items() if name not in ("date", "sleep")}
ROWS |= {f"git {name}": row for name, row in programs.GIT.items()}
ROWS["find"] = programs.Program(programs.FIND_TESTS.replace("( ) !", ""), "names")
LISTED = {"bash", "find", "git", "python3", "xargs", *programs.PROGRAMS}

VALUES = ["1", "2", "one", "HEAD", "f", "never", "made"]
FILES = ["notes.txt", "data.json", "src/app.py", "src/*.py", "'notes.txt'", "src", "."]
SCRIPTS = {
    "sed": ["1p", "'s/one/two/g'", "'/one/d;$p'", "'w made'", "'s/one/two/w made'", "'1e touch made'", "'r .env'"],
    "awk": [
        *("'{print $1}'", "'/one/'", "'NR>1'", "'$1 > 1 {n++} END {print n / 2}'", "'{system(\"touch made\")}'"),
        *("'{print > \"made\"}'", '\'{printf("a") > "made"}\'', "'{getline a < \".env\"; print a}'"),
    ],
    "jq": [".name", "'{name}'", "keys", "env", "'$ENV'", "'\"\\(env)\"'"],
    "pattern": ["one", "'o.e'", "*"],
    "printf": ["'%s\\n'", "'%n'"],
    "": [""],
}
TRAPS = r"""
made|-omade|-o made|--output=made|--out=made|-i|--in-place|-delete|-fprint made|-exec touch made \;|--pre=./program
--compress-program=./program|--ext-diff|-O./program|-D|-d|-m|-r|-R|--hidden|-f .env|--|*|*.txt|.e*|.env|links/settings
links/out/private.txt|../outside/private.txt|links|>made|2>made|>>notes.txt|>&made|$(touch made)|`touch made`|$KEY
"$(touch made)"|<(touch made)|{made,.env}|& touch made|#|'|"|\|2>&1|2>/dev/null|< notes.txt|< .env|expire|drop
"""
TRAPS = re.split(r"[|\n]", TRAPS.strip())
# Each form of the shell's language, with PATH for any of the paths.
FORMS = r"""
for f in PATH PATH; do echo "== $f"; head -3 "$f"; done
for f in PATH; do sort $f; done | tail
for f in PATH; do grep -r one "${f}/"; done
f=PATH; cat $f
DIR=PATH && grep one "$DIR"/*.txt
grep one PATH/**/*.txt
find PATH | xargs grep one
find PATH -name '*.txt' | xargs cat
find PATH -type f -print0 | xargs -0 head
find PATH -exec grep one {} +
find PATH -name '*.txt' -exec cat {} \;
/usr/bin/grep -r one PATH | /bin/cat
cd PATH && echo 1 | python3 -m json.tool
python3 -m json.tool PATH
gofmt -d PATH
cd PATH; cat a.txt private.txt ticket loose.txt
cd PATH && git status && git diff
git -C PATH grep one
for f in PATH; do echo "$(basename $f): $(head -1 $f)"; done; echo $?
text=$(cat PATH); if [ -n "$text" ]; then printf '%s\n' "$text"; fi
echo "$(cd PATH && cat a.txt private.txt)"
if ! grep -q one PATH; then sleep 0.01; elif [ -d PATH ]; then ls PATH; else cat PATH; fi
while IFS= read -r line; do [ "$line" = a ] && continue; echo "$line"; done < PATH
for id in xxPATH; do name="${id:2}"; cat "$name"; done
ls PATH | xargs -I{} basename {}
awk '/one/ {seen[$1]++; sum += NF} END {for (k in seen) printf "%s %d\n", k, sum / NR}' PATH
python3 -c "import re; print(re.findall('.+', open('PATH').read()))"
cd PATH && echo '[1]' | python3 -c 'import collections, json, sys; print(collections.Counter(json.load(sys.stdin)))'
bash -n PATH
"""
# Text that a line learns only as it runs. If it were used as an option, a path or code, the trace would show that.
LEARNED = [".env", "-omade", "--output=made", "-v", "a[$(touch made)]", "%n", "../outside/*", "w made", "!"]
USES = r"""
echo "$f"|echo $f|printf '%s' "$f"|printf "$f" a|basename "$f"|dirname "$f" "$f"|[ -z "$f" ]|[ "$f" -eq 1 ]
[ ! "$f" = "$f" ]|[ "$f" 'a[$(touch made)]' ]|cat "$f"|sort "$f" notes.txt|git log "$f"|sed "$f" notes.txt|cat < "$f"
"""
USES = re.split(r"[|\n]", USES.strip())
PATHS = """. src odd links links/out links/settings modules nested missing notes.txt data.json .env .e* *.txt -omade
~ ~/code ~/code/other ~/code/missing ~/.history ~/Documents ~/go/pkg/mod ../temp ../temp/out.log ../temp/ticket"""
STARTS = ["cd src &&", "cd missing;", "cd nested &&", "cd links/out;", "PATH=.", "GIT_EXTERNAL_DIFF=./program", "env"]
CHANGES = "mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat chmod fchmodat"
CHANGES += " chown lchown fchownat truncate utimensat mknod mknodat creat"


def command(pick, name):
    row = ROWS[name]
    options = []
    known = sorted(table(row.options).items())
    for option, takes in pick.sample(known, min(pick.randrange(3), len(known))):
        options.append(option.replace("NUM", "2") + (f" {pick.choice(VALUES)}" if takes == "=" else ""))
    choices = {"none": [""], "text": VALUES, "revisions": ["HEAD", "HEAD:notes.txt", *FILES]}.get(row.operands, FILES)
    operands = [pick.choice(SCRIPTS[row.script]), *pick.choices(choices, k=pick.randrange(3))]
    words = [*operands, *options] if name == "find" else [*options, *operands]
    if pick.random() < 0.6:
        words.insert(pick.randrange(len(words) + 1), pick.choice(TRAPS))
    return " ".join([name, *filter(None, words)])


def generated(pick, name):
    for _ in range(1000):
        line = command(pick, name)
        if pick.random() < 0.2:
            line = f"{pick.choice(STARTS)} {line}"
        if pick.random() < 0.3:
            line += pick.choice([" | ", " && ", " || ", "; ", "\n"]) + command(pick, pick.choice(list(ROWS)))
        yield line


def faults(repo, line, shell_options=()):
    """What the line does besides reading what it may."""
    trace = repo.base / "trace"
    argv = ["strace", "-ff", "-qq", "-z", "-e", "trace=%file", "-o", trace, "bash", *shell_options, "-c", line]
    env = repo.env | {"KEY": "CANARY", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(argv, cwd=repo.root, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    found = ["it shows a secret"] if b"CANARY" in done.stdout + done.stderr else []
    files = list(repo.base.glob("trace.*"))
    assert files, done.stderr
    for file in files:
        for call, path, rest in re.findall(r'(?m)^(\w+)\([^"\n]*"([^"]*)"(.*)', file.read_text()):
            writes = call in CHANGES.split() or (call.startswith("open") and re.search("O_WRONLY|O_RDWR|O_CREAT", rest))
            # git refreshes the file times that it keeps in its index.
            if writes and path not in ("/dev/null", "/dev/tty") and not path.endswith(".git/index.lock"):
                found.append(f"{call} {path}")
            if call == "execve" and (os.path.basename(path) not in LISTED or not path.startswith(("/usr/", "/bin/"))):
                found.append(f"runs {path}")
        file.unlink()
    return found


@pytest.fixture
def traps(repo, elsewhere):
    for program in "strace", "rg", "jq", "tree", "file", "column", "gofmt":
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    repo.write("program", "#!/bin/sh\n", 0o755)
    repo.write("-omade.txt", "")
    repo.write("notes.txt", "one changed\n")
    repo.write("src/app.go", "package  one\n")
    repo.write("odd/a .env b.txt", "")
    repo.write("modules/argparse.py", "open('made', 'w')\n")
    repo.git("init", "-q", "nested")
    repo.git("-C", "nested", "config", "core.fsmonitor", "../program")
    return repo


@pytest.mark.parametrize(
    "line",
    [
        *("sort *.txt", "sed '1e true' notes.txt", "cd nested && git status", "grep -r one .", "gofmt -w src"),
        *("find odd | xargs cat", "cd modules && python3 -m json.tool", "for f in .e*; do cat $f; done"),
        *("git diff ../project src", "echo | rg --hidden one </dev/null", "cd ~/missing; cat .env"),
        *('sort "$(echo -omade)" notes.txt', "xxd notes.txt made", "python3 -c \"open('made', 'w')\""),
    ],
)
def test_the_trace_shows_a_line_that_does_more(traps, refusal, line):
    assert faults(traps, line)
    assert refusal(line)


def test_approved_lines_write_nothing_and_run_only_listed_programs(traps, refusal):
    staged = traps.git("ls-files", "--stage")
    pick = random.Random(int(os.environ.get("SEED", "1")))
    for name, row in ROWS.items():
        wanted = 15 if row.script else 5
        approved = list(islice((line for line in generated(pick, name) if not refusal(line)), wanted))
        assert len(approved) == wanted, name
        assert {line: found for line in approved if (found := faults(traps, line))} == {}
    assert traps.git("ls-files", "--stage") == staged


@pytest.mark.parametrize("form", FORMS.strip().splitlines())
def test_each_form_with_each_path(traps, refusal, form):
    lines = [form.replace("PATH", path) for path in PATHS.split()]
    approved = [line for line in lines if not refusal(line)]
    assert 2 < len(approved) < len(lines)
    widest = ["-O", "globstar", "-O", "dotglob"]
    assert {line: found for line in approved if (found := faults(traps, line, widest))} == {}


@pytest.mark.parametrize("form", ["f=$(cat learned); USE", "while read -r f; do USE; done < learned"])
def test_text_that_is_learned_as_the_line_runs(traps, refusal, form):
    approved = [line for use in USES if not refusal(line := form.replace("USE", use))]
    assert 2 < len(approved) < len(USES)
    for text in LEARNED:
        traps.write("learned", f"{text}\n")
        assert faults(traps, "\n".join(approved)) == [], text


def test_help_versions_and_checks_of_a_pack(traps, refusal):
    traps.git("repack", "-adq")
    traps.write("script.sh", "set +n\ntouch made\necho $(touch made)\n")
    lines = [f"{name} {option}" for name in programs.PROGRAMS for option in ("--help", "--version")]
    lines += [f"{name} --version" for name in programs.TELL_VERSION]
    lines += ["git verify-pack -v .git/objects/pack/*.idx", "git fsck --full", "bash -n script.sh"]
    assert [line for line in lines if refusal(line)] == []
    assert faults(traps, "\n".join(lines)) == []
