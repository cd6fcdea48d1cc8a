"""What the pack approves. No line here is run."""

import pytest

from hookline.packs.readonly.judge import why_not
from hookline.testing import event, fire

READS = r"""
ls -la src/ 2>/dev/null || echo "none"
cd src && grep -n "one\|two$" app.py 2>&1 | head -20
cat notes.txt | sort -rn -k2 | uniq -c | cut -d: -f1 | tr a-z A-Z >&2
wc -l *.txt src/*.py .env
grep -rn one src
grep -r one . --include=*.py
rg -n one
rg --files -g '*.py'
git log --oneline | rg --hidden one
find . -type f \( -name '*.py' -o -name "*.txt" \) -not -path './.git/*'
sed -n '1,20p;/a[b-c]/,$p' notes.txt
sed -E 's|a (b)|\1|g' < notes.txt
awk -F: 'NR>1 && /a/ {print $1, "x" $NF}' notes.txt
jq -r '.[] | select(.env == "a") | {id, line: .a} | "\(.id | length)"' data.json
git -C src --no-pager diff --stat HEAD~1 HEAD^ -- . ':!a'
git status -sb; git branch -a --list 'a/*'; git stash show -p stash@{0}
git show HEAD:notes.txt  # and a comment; touch a
git log -5 --format='%h %s' -S one
git remote -v && git config user.name
gh pr view 12 --json title --jq .title
gh api repos/{owner}/{repo}/pulls/12/comments --paginate
[ -f notes.txt ] && printf '%s\n' yes
/bin/ls | /usr/bin/grep one
for f in notes.txt src/*.py; do echo "== $f"; head -1 "${f}"; done 2>&1 | tail
cd src && for commit in HEAD HEAD~1; do git show "${commit}:notes.txt"; done
DIR=src; f="$DIR/app.py" && cat $f $DIR/*.py
grep one src/**/*.py **/*.json
find . -name '*.py' -not -path './a/*' | xargs grep -l one
find src -type f -print0 | xargs -0 -r wc -l
find . -name '*.py' -exec grep -n one {} +
find src -exec cat {} \;
gofmt -l -d .
gh api repos/a/b/contents/.github/a.yml --jq .content | base64 -d
grep -q one notes.txt; echo "status: $?" $?
for f in src/*.py; do echo "== $(basename $f)"; cat $f; done
count=$(cat notes.txt | wc -l); printf '%s lines\n' "$count"; [ "$count" -gt 1 ] && echo many
echo "$(cd src && grep -c "one" app.py) in $(pwd)"
if [ -f a ]; then cat a; elif ! grep -q one notes.txt; then echo no; else ls; fi | head
git log --format='%h %s' | while read -r hash subject; do if [ "$subject" != one ]; then echo "$hash"; break; fi; done
while IFS=: read -r line_number rest; do echo "$line_number: $rest"; done < notes.txt
for id in 12ab 34cd; do prefix="${id:0:2}/${id:2}"; git show "HEAD:$prefix"; done
awk '/one/ {sum += $1; seen[$2]++} END {for (k in seen) printf "%s %d\n", k, sum / NR}' notes.txt
awk 'length($0) > 3 {if (NF >= 2) print substr($1, 2); n++}' notes.txt
cat data.json | python3 -c "import json, sys; d = json.load(sys.stdin); print(f'{d.get(1)}', sorted(d))"
python3 -c 'from json import load; print(load(open("data.json")))'
grep -l one notes.txt | xargs -I{} basename {}
sleep 0.5; git --version; rg --help; bash -n src/app.py; cat src; echo *.txt
xxd -l 16 notes.txt; hexdump -C notes.txt; ls /usr/bin
git fsck --no-dangling; git reflog main; git symbolic-ref --short HEAD; echo HEAD | git cat-file --batch-check
gh release view v1.0 --json name; gh repo view a/b; gh workflow list
"""
OTHERS = r"""
touch a
ls; touch a
ls & touch a
ls > a
ls 2>a
ls >/dev/null2
ls >&a
echo a &>/dev/null touch b
cat <> a
cat <<< a
ls &&
(ls)
ls $(touch a)
ls "`touch a`"
ls "$HOME"
ls $'a'
cat <(touch a)
cat {.env,a}
cat .e[n]v
cat ~root/a
cat =ls
echo "!!"
PAGER=./a git log
GIT_DIR=a git status
PATH=.; ls
for PATH in .; do ls; done
ls() { touch a; }; ls
alias ls=touch
./ls
src/ls
/bin/../tmp/ls
/usr/bin/cd src
/usr/bin/sort -o a notes.txt
for f in .env; do cat $f; done
for f in .e*; do cat "$f"; done
for f in .e; do cat "${f}nv"; done
for f in -oa; do sort $f notes.txt; done
for f in 'a .env'; do cat $f; done
for f in '.e*'; do cat $f; done
for f in ~/*; do echo "$f"; done
for f in a; do cat "$f:h"; done
for f in a; do cd src; done
for f in a; do f=.env; cat $f; done
for f in a; do touch a; done
for f in a; do ls; done > a
for f in a; do cat; done < .env
for f in a; do ls
for f; do ls; done
for path in .; do ls; done
f=a; for f in .env; do true; done; cat $f
f=.env; cat $f
f=.e*; cat $f
f=touch; $f a
f=a ls
false && f=src; cat "$f/etc/passwd"
f=src | cat "$f/etc/passwd"
IFS=a; ls
cat $f
cat **/*env
cat links/**/private.txt
cat ***/a
find . | xargs grep one
find . -name '*.py' -o -name .env | xargs cat
find . ! -name '*.py' | xargs cat
find . -print -name '*.py' | xargs cat
find src -printf '.env\n' | xargs cat
find src 2>&1 | xargs cat
find src | xargs cat < notes.txt
find src | xargs cat .env
find src | xargs sort
find src | xargs -I a cat a
find src; xargs cat
find links -name settings | xargs cat
find . -name 'project*' | xargs grep -r one
echo .env | xargs cat
find . -exec cat {} +
find src -exec cat {}/../.env \;
find src -exec cat {} \; -delete
find src -exec cat \; -delete -exec cat {} \;
find src -execdir cat {} +
python3 -m json.tool data.json a
python3 -m json.tool .env
python3 -m pytest
gofmt -w .
gofmt -cpuprofile a .
cat /proc/self/cwd/notes.txt
echo a | rg --hidden one </dev/null
git diff ../project src
gh api repos/a/b/contents/.env
gh api repos/a/b/contents/%2Eenv
gh api repos/a/b/contents/../keys
gh api repos/a/b/hooks
env ls
xargs cat
sort -o a notes.txt
sort -ro a notes.txt
sort --out=a notes.txt
sort --rev notes.txt
sort --compress-program=./a notes.txt
sort -k -oa notes.txt
uniq notes.txt a
uniq notes.txt -c
uniq *.txt
tail -f notes.txt
tree -o a
file -C
date 01010000
printf -v PATH .
printf '%n' PATH
test -v 'a[$(touch a)]'
rg --pre ./a one src
rg -z one src
find . -delete
find . -exec touch a \;
find . -fprint a
find . -name *.py
find -L . -name a
find links/out
sed -i s/a/b/ notes.txt
sed 'w a' notes.txt
sed 's/a/b/w a' notes.txt
sed 's/a/b/e' notes.txt
sed 's/[/]/g/w a' notes.txt
sed -e p -e 'r .env' notes.txt
sed 'w a' -e p
sed -f a notes.txt
awk '{print > "a"}' notes.txt
awk '{print $1 > "a"}' notes.txt
awk '{print | "touch a"}' notes.txt
awk 'BEGIN {system("touch a")}'
awk '{print ENVIRON["KEY"]}' notes.txt
jq -n env
jq -n '$ENV'
jq -n '{a: env}'
jq -n '"\(env)"'
jq -n 'import "a" as $a; $a'
jq -f a data.json
cat .env
cat < .env
cat .e*
cat *env
cat links/settings
cat links/out/private.txt
cat links/*/private.txt
cat links/out/../Documents/private.txt
cat ../outside/private.txt
cat ~/.a
ls ..
ls .*/
grep -f .env notes.txt
grep -e one .env
grep one notes.txt -e .env
grep -r one
grep -r one . --include='.e*'
grep -r one . --exclude=a --include='*.py'
grep -R one links
grep n* notes.txt
rg --hidden one
rg -g '*' one
diff . src
cd && ls
cd - && ls
cd .. && ls
cd links/out/.. && ls
cd missing; cat ../outside/private.txt
true || cd src && cat ../outside/private.txt
cd src | cat ../outside/private.txt
git -c core.pager=./a log
git --git-dir=a log
git log --output=a
git diff --ext-diff
git log --format=%G?
git diff ../outside/private.txt notes.txt
git diff --no-index . src
git show HEAD:.env
git grep -O one
git grep --untracked one
git branch a
git branch -D a
git branch --color a
git tag a
git stash
git reflog expire --all
git config user.name a
git config --list
git remote add a b
git fetch
gh pr merge 1
gh pr view -w
gh pr view -R example.com/a/b
gh pr view https://example.com/a/b/pull/1
gh pr view --json a --jq env
gh api repos/a/b/issues -f title=a
gh api repos/a/b/issues/1 -X DELETE
gh api repos/a/b/pulls/../actions/variables
gh api https://example.com/repos/a/b
gh auth token
gh repo view example.com/a/b
echo "$(touch a)"
echo "$(cat .env)"
echo "$(< .env)"
echo "$(echo "$(touch a)")"
echo "$(echo a # )"
echo "$((a))"
echo "$(cd links/out; cat private.txt)"
echo $(cat notes.txt)
echo "$(cat notes.txt)"/*
echo ~/*
echo "${f:-$(touch a)}"
f=a; echo "${f:f}"
f=a.env; cat "src/../${f:1}"
f=$(cat .env)
f=$(echo .env); cat "$f"
f=$(echo .env); cat "${f:0:9}"
f=$(echo .env); cat < "$f"
f=$(echo .env); g="$f"; for h in "$g"; do cat "$h"; done
f=$(echo .env); while read g; do echo "$g"; done < "$f"
f=.env; echo "$(f=a)"; cat $f
"$(echo touch)" a
sort "$(echo -oa)" notes.txt
printf "$(echo -v)" PATH .
[ "$(echo -v)" 'a[$(touch a)]' ]
[ -f "$(echo /etc/passwd)" ]
git log "$(echo --output=a)"
cd "$(echo links/out)" && ls
cat $?
if touch a; then ls; fi
if true; then ls; elif touch a; then ls; fi
if true; then ls; else touch a; fi
if true; then ls; fi > a
if true; then cat; fi < .env
if true; then cd links/out; fi; ls
if true; then ls
if true; fi
ls; fi
! cd src && cat ../outside/private.txt
f=.env; if false; then f=a; fi; cat $f
f=a; if true; then f=.env; fi; cat $f
f=a; if f=.env; then cat $f; fi
f=a; for g in 1 2; do cat $f; f=.env; done
f=a; echo .env | while read f; do cat "$f"; done
if false; then session=a; fi; echo "$session"
while true; do ls; done
while read PATH; do ls; done
while read module_path; do ls; done
while read -a f; do ls; done
while read f; touch a; do ls; done
while read f; do echo $f; done
while read f; do echo "$f"; done < .env
echo a | xargs -I{} cat {}
echo a | xargs 'basename '
awk '{printf("a") > "a"}' notes.txt
awk '{print $1 >> "a"}' notes.txt
awk '{system ("touch a")}' notes.txt
awk '{getline a < ".env"; print a}' notes.txt
awk '{"touch a" | getline}' notes.txt
awk 'BEGIN {ARGV[1] = ".env"; ARGC = 2} 1'
awk '{a = "system"; @a("touch a")}' notes.txt
awk '{if (1) /"/; system("touch a"); /"/}' notes.txt
awk '{a = length /"/; system("touch a"); /"/}' notes.txt
awk '{a++ /1; system("touch a"); a/ 1}' notes.txt
python3 -c 'open("a", "w")'
python3 -c 'open("a", mode="w")'
python3 -c 'print(open(".env").read())'
python3 -c 'print(open(".e" + "nv").read())'
python3 -c 'list(map(open, ["a"], ["w"]))'
python3 -c 'import os'
python3 -c 'import json.tool'
python3 -c 'from sys import modules'
python3 -c 'from re import *'
python3 -c 'import sys; print(sys.modules)'
python3 -c 'import sys; print("{0.modules[os].environ}".format(sys))'
python3 -c 'print(f"{().__class__}")'
python3 -c '__import__("os")'
python3 -c 'eval = eval; eval("1")'
python3 -c 'help("app")'
python3 -c 'print('
python3 -ic 'print(1)'
python3 src/app.py
bash src/app.py
bash -n .env
bash -n +n
bash -n missing
go version
git status --help
git reflog expire
git fsck --lost-found
git symbolic-ref HEAD refs/heads/a
git symbolic-ref -d HEAD
git cat-file --batch
xxd notes.txt a
xxd -pl notes.txt a
"""


def test_lines_that_only_read_are_approved(repo, refusal, monkeypatch):
    monkeypatch.setenv("PATH", repo.env["PATH"])  # for `fire`, since a virtualenv's Python is not approved
    lines = READS.strip().splitlines()
    assert {line: refusal(line) for line in lines if refusal(line)} == {}
    assert [line for line in lines if fire(event(shell=line, project_dir=repo.root)).decision != "allow"] == []


def test_no_other_line_is(refusal):
    lines = [
        *OTHERS.strip().splitlines(),
        "",
        "ls\ntouch a",
        "ls\r",
        "ls # \\\ntouch a",
        "ls " + "a " * 6000,
        "ls|" * 200 + "ls",
        "for f in 1 2 3 4 5 6 7 8 9; do " * 9 + "true" + "; done" * 9,
    ]
    assert [line for line in lines if not refusal(line)] == []


def test_a_wildcard_that_matches_an_option(repo, refusal):
    assert not refusal("sort *.txt")
    repo.write("-oa.txt", "")
    assert "taken for an option" in refusal("sort *.txt")
    assert not refusal("sort ./*.txt")


@pytest.mark.parametrize("setting", ["core.fsmonitor", "diff.external", "diff.a.textconv", "lfs.extension.a.clean"])
def test_a_repository_whose_settings_may_run_a_program(repo, refusal, setting):
    repo.git("config", "--file", "included", setting, "./a")
    repo.git("config", "include.path", "../included")
    assert setting in refusal("git status")


def test_a_hook_that_git_status_would_run(repo, refusal):
    repo.git("config", "core.hooksPath", "hooks")
    assert not refusal("git status")
    repo.write("hooks/post-index-change", "", 0o755)
    assert "hook" in refusal("git status")


ELSEWHERE = """
cd ~/code/other && git status && cat a.txt
git -C ~/code/other log
grep -r one ~/go/pkg/mod ~/.local/lib/python3.12/site-packages
tail ../temp/out.log
ls -l ~/code && [ -f ~/code/loose.txt ]
cd ~/code/missing && git log && cat a.txt
"""
CLOSED = """
cat ~/code/other/.env
grep -r one ~/code/other
cat ~/code/loose.txt
cat ~/code/*.txt
ls -R ~/code
ls ~
ls ~/.tool
ls ~/Documents
ls links/out
ls /etc
cat ~/.history
cat ~/.tool/a.txt
git -C ~/Documents/diary log
cat ../temp/ticket
grep -r one ../temp
cat /etc/passwd
cat /etc/missing
cd ~/code/missing; cat .env
cd ~/code/missing || cat .env
cd ~/code/missing && git push
"""


def test_places_outside_the_project(elsewhere, refusal):
    lines = ELSEWHERE.strip().splitlines()
    assert {line: refusal(line) for line in lines if refusal(line)} == {}
    assert [line for line in lines if not refusal(line, outside=False)] == []
    assert [line for line in CLOSED.strip().splitlines() if not refusal(line)] == []
    elsewhere.git("-C", str(elsewhere.home / "code/other"), "config", "core.fsmonitor", "./a")
    assert "core.fsmonitor" in refusal("git -C ~/code/other status")


def test_the_home_folder_is_neither_a_repository_nor_a_project(elsewhere, refusal):
    home = str(elsewhere.home)
    elsewhere.git("init", "-q", home)
    elsewhere.write("../temp/a/.git", f"gitdir: {home}/.git\n")
    assert refusal("cat ~/code/loose.txt")
    assert refusal("git -C ../temp/a log")
    assert why_not("cat .history", home, home, {}, elsewhere.env)
    assert "home folder" in why_not("git log", f"{home}/code", f"{home}/code", {}, elsewhere.env)


def test_a_hidden_file_of_the_home_that_leads_into_a_repository(elsewhere, refusal):
    (elsewhere.home / ".settings").symlink_to(elsewhere.home / "code/other/a.txt")
    assert refusal("cat ~/.settings")


def test_a_name_that_xargs_would_split(repo, refusal):
    repo.write("src/a .env b.py", "")
    assert "split" in refusal("find src -name '*.py' | xargs cat")
    assert not refusal("find src -name '*.py' -exec cat {} +")


def test_a_hidden_file_that_an_ignore_file_brings_back(repo, refusal):
    repo.write(".gitignore", "!.keep\n")
    assert not refusal("rg one")
    repo.write("src/.env.test", "")
    repo.write(".gitignore", "!.env.test\n")
    assert ".env.test" in refusal("rg one src")


@pytest.mark.parametrize("module", ["argparse.py", "json/__init__.py"])
def test_a_module_that_python_would_import(repo, refusal, module):
    assert not refusal("python3 -m json.tool --sort-keys data.json")
    repo.write(module, "")
    assert "could import" in refusal("python3 -m json.tool data.json")
    assert "could import" in refusal("python3 -c 'import json'")


def test_it_adds_to_the_users_own_allow_rules(repo, both):
    both.config("[packs.readonly]\n[[rule]]\nname = 'a'\ncommand = 'make test'\nallow = true\n")
    approved = ["make test 2>&1 | tail", "cd src && make test | grep -v ok | head -5 && echo done"]
    others = [
        *("make all | tail", "make test | sort -o a", "make test | cat .env", "make test && cat notes.txt"),
        *("make test | grep -r one", "echo a | make test", "echo a; echo a | cat | make test", "sudo make test | tail"),
    ]
    assert [line for line in approved + others if both.shell(line).decision == "allow"] == approved


def test_an_allow_for_some_commands_is_not_one_for_the_line(both):
    both.handlers(
        'hook("pre-tool")(lambda event: allow(commands=[each for each in event.commands if each.program == "ls"])'
        '.merge(context("A note")))'
    )
    assert [both.shell(line).decision for line in ("/bin/ls", "ls; touch a", "touch a")] == ["allow", "", ""]


def test_a_repository_that_only_the_index_knows(repo, refusal):
    repo.git("clone", "-q", ".", "nested")
    repo.git("add", "nested")
    repo.git("-C", "nested", "config", "core.fsmonitor", "./a")
    assert "core.fsmonitor" in refusal("git status")


def test_other_repositories(repo, refusal):
    repo.git("init", "-q", "nested")
    repo.git("init", "-q", "--bare", "bare")
    for line in "cd nested && git status", "git -C nested log":
        assert not refusal(line)
        assert refusal(line, outside=False)
    for line in "cd bare && git log", "cd bare/refs; git log":
        assert refusal(line), line
    repo.write(".gitmodules", '[submodule "a"]\npath = nested\n')
    assert not refusal("git status")
    repo.git("-C", "nested", "config", "core.fsmonitor", "./a")
    assert "core.fsmonitor" in refusal("git status")


def test_a_password_in_a_remote(repo, refusal):
    assert not refusal("cat .git/config")
    repo.git("remote", "add", "origin", "https://me:word@example.com/a")
    assert refusal("git remote -v")
    assert refusal("cat .git/config")
    assert not refusal("git status")


def test_a_name_that_means_something_else(repo, refusal):
    repo.write("bin/cat", "", 0o755)
    for folder in "bin", repo.root / "bin":
        assert "PATH" in refusal("cat notes.txt", {"PATH": f"{folder}:/usr/bin"})
    assert "function" in refusal("ls", {"BASH_FUNC_ls%%": "() { touch a; }"})
    assert "RIPGREP" in refusal("rg one src", {"RIPGREP_CONFIG_PATH": "a"})
    repo.write("../home/.bashrc", "alias ls='ls --color=auto'\n# alias wc=a\nalias cat=bat\nalias sed='sed -i'\n")
    repo.write("../home/.zshrc", "head() { touch a; }\nfunction tail {\n}\n")
    approved = [name for name in ("ls", "wc", "cat", "sed p", "head", "tail") if not refusal(f"{name} notes.txt")]
    assert approved == ["ls", "wc"]
    repo.write("../home/.zshrc", "setopt cdable_vars\n")
    assert "guess" in refusal("cd HOME && ls")


def test_the_options(repo, refusal):
    repo.write("../outside/.env", "")
    assert not refusal("cat links/out/private.txt", folders=["../outside"])
    assert refusal("cat ../outside/.env", folders=["../outside"])
    assert refusal("gh pr list", github=False)
    repo.config('[packs.readonly]\nfolders = ["../missing"]\n')
    assert "is not a folder" in repo.hookline("test", code=1).stdout


def test_it_never_outranks_a_denial_or_an_ask(repo, both):
    both.config("[packs.readonly]\n[[rule]]\nname = 'a'\ncommand = 'wc'\nask = true\n")
    both.handlers('hook("pre-tool", command="head")(lambda event: deny("No"))')
    decisions = [both.shell(line).decision for line in ("ls", "ls | wc", "ls | head", "touch a")]
    assert decisions == ["allow", "ask", "deny", ""]
    for line in "/usr/bin/head notes.txt", "find src | xargs head", "find src -exec head {} +":
        assert both.shell(line).decision == "deny"


def test_only_the_agents_own_posix_shell_is_approved(repo):
    assert repo.tool("PowerShell", {"command": "ls"}).silent
    assert repo.tool("mcp__remote__shell", {"command": "ls"}).silent
    assert repo.tool("Bash", {"command": "ls", "dangerouslyDisableSandbox": True}).silent
    assert repo.shell("ls", cwd=str(repo.base / "outside")).decision == ""
    assert not fire(event(shell="ls", host="vscode", project_dir=repo.root)).decision


def test_the_permission_request_is_registered_only_where_it_is_needed(repo):
    assert repo.event("SessionStart", source="startup").silent
    assert "do not run yet" in repo.event("SessionStart", "codex", source="startup").warning
    repo.config("")
    repo.hookline("init", "--pack", "readonly")
    files = ".codex/hooks.json", ".claude/settings.json", ".github/hooks/hookline.json"
    assert ["permission-request" in repo.read(file) for file in files] == [True, False, False]
    assert repo.shell("ls", "codex", event="permission-request").decision == "allow"
    assert repo.shell("touch a", "codex", event="permission-request").silent
