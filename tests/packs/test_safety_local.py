"""The safety pack on git, files and the machine. These lines are only ever read, never run."""

import pytest

from hookline.testing import event, fire


@pytest.fixture
def check(project):
    """Assert that each line of the text is asked about by this hook. With no hook, each must pass."""
    project.config("[packs.safety]")

    def check(hook, text, decision="ask"):
        wanted = (decision, f"safety.{hook}") if hook else ("",)
        verdicts = {
            line.strip(): fire(event(shell=line, project_dir=project.root)) for line in text.strip().split("\n")
        }
        said = {line: (verdict.decision, *verdict.by) for line, verdict in verdicts.items()}
        assert {line: each for line, each in said.items() if each != wanted} == {}

    return check


def commit(project, name, text="text"):
    project.write(name, text)
    project.git("add", name)
    project.git("commit", "-q", "-m", name)


@pytest.fixture
def branches(project):
    """`merged` and `squashed` are in main, and `work` is not. The remote has `merged`, and `shared`, which is not."""
    commit(project, "a.txt")
    project.git("branch", "merged")
    for name in "work", "squashed", "shared":
        project.git("switch", "-q", "-c", name, "main")
        commit(project, f"{name}.txt")
    project.git("switch", "-q", "main")
    commit(project, "b.txt")
    commit(project, "squashed.txt")
    for name in "main", "merged", "shared":
        project.git("update-ref", f"refs/remotes/origin/{name}", name)


def test_a_branch_may_go_unless_it_holds_the_only_copy(project, branches, check):
    asked = """
    git branch -D work
    git branch --delete --force merged work
    git branch -f work main
    git branch -M main work
    git checkout -B work
    git -C . switch -C work main
    git update-ref -d refs/heads/work
    git update-ref refs/heads/work main
    git branch --no-merged | xargs git branch -D
    cd /tmp/no-such-folder; git branch -D work
    ssh box git branch -D merged
    """
    check("git.drop-commits", asked)
    passed = """
    git branch -D merged squashed shared missing
    git branch -d work
    git branch -f merged work
    git branch -f work work
    git branch -M work renamed
    git checkout -B new
    git merge work && git branch -D work
    git branch --merged | grep -v main | xargs git branch -D
    git branch -Dr origin/shared
    git -C "$(cat name)" branch -a
    """
    check(None, passed)
    project.git("switch", "-q", "work")
    check("git.drop-commits", "git switch main && git branch -D work")
    project.git("branch", "copy")
    check(None, "git branch -D copy")
    check("git.drop-commits", "git branch -D copy work")


def test_a_delete_on_the_remote_passes_only_for_a_merged_branch(branches, check):
    asked = """
    git push origin --delete main
    git push -d origin shared
    git push origin merged :shared
    git push origin :refs/tags/v1
    git push origin --delete never-fetched
    git push --prune origin
    """
    check("git.delete-remote", asked)
    passed = """
    git push origin --delete merged
    git push origin :merged
    git push --dry-run origin :main
    git branch -m shared new && git push origin --delete shared
    cd "$(cat name)" && git push origin "$BRANCH"
    """
    check(None, passed)


def test_forced_removal_is_asked_about_only_with_uncommitted_work(project, check):
    commit(project, "a.txt")
    commit(project, "b.txt")
    project.git("worktree", "add", "-q", "../other")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", project.root, "sub")
    project.git("commit", "-q", "-m", "sub")
    lines = {
        "git.remove-worktree": "git worktree remove --force ../other \n git worktree remove -f other",
        "git.reset-merge": "git reset --merge",
        "git.remove-changed": "git rm -f a.txt",
        "git.overwrite-changes": "git read-tree --reset -u HEAD \n git checkout-index -af",
        "git.submodule": "git submodule deinit -f sub \n git submodule update --force",
    }
    check(None, "\n".join(lines.values()))
    for name in "a.txt", "../other/new.txt", "sub/a.txt":
        project.write(name, "changed")
    check("files.delete-outside", "rm -rf ../other")
    check(None, "git reset --merge \n git rm -f b.txt")
    project.git("add", "a.txt")
    for hook, text in lines.items():
        check(hook, text)


def test_it_asks_when_git_cannot_be_run(branches, check, monkeypatch):
    monkeypatch.setenv("PATH", "/no-such-folder")
    check("git.drop-commits", "git branch -D merged")


def test_a_throwaway_repository_is_not_guarded(project, check):
    commit(project, "a.txt")
    project.git("clone", "-q", ".", "../trial")
    project.git("remote", "add", "real", "https://example.com/a.git", cwd=project.base / "trial")
    project.git("worktree", "add", "-q", "../linked")
    passed = """
    cd ../trial && git reset --hard && git clean -fd && git stash drop && git checkout -- .
    git -C ../trial commit --no-verify
    cd ../trial && git gc --prune=now && echo x > .git/HEAD
    cd /tmp && git init new-trial && cd new-trial && git restore a.txt
    d=$(mktemp -d); cd "$d"; git init; git reset --hard
    d=$(mktemp -d); git -C "$d" reset --hard
    cd ../trial && git remote add copy ../copy.git && git push -f copy
    """
    check(None, passed)
    denied = """
    cd ../linked && git reset --hard
    git worktree add ../new && cd ../new && git reset --hard
    cd ../missing; git reset --hard
    cd ../trial && git --work-tree=../project reset --hard
    cd ../trial && GIT_DIR=../project/.git git reset --hard
    cd "$(mktemp -d)" && cd - && git reset --hard
    cd "$(cat name)" && git reset --hard
    cd ~ && git reset --hard
    ssh box 'cd /tmp/a && git reset --hard'
    """
    check("hard-reset", denied, "deny")
    check("force-push", "cd ../trial && git push -f real \n cd ../trial && git push -f", "deny")


def test_the_files_in_dot_git(project, check):
    asked = """
    rm -rf .git/objects
    rm .git/index
    echo x > .git/HEAD
    sed -i s/a/b/ .git/config
    rm .git/hooks/pre-commit
    chmod -x .git/hooks/pre-commit
    """
    check("git.internals", asked)
    passed = """
    rm -f .git/index.lock .git/refs/heads/main.lock
    rm -rf .git/some-tool
    chmod +x .git/hooks/pre-commit
    cp -r .git /tmp/copy-of-git
    """
    check(None, passed)
    assert fire(event(file=".git/config", project_dir=project.root)).decision == "ask"


def test_deletes_outside_the_project(project, check):
    (project.home / "old").mkdir()
    (project.home / "note.txt").touch()
    asked = """
    rm -rf ~/Documents
    rm -r ~/code/other/*
    rm ~/Documents/*.docx
    cd ~/code && rm -rf other
    sudo rm -rf /var/lib/postgresql/16
    mkdir -p ~/old && rm -rf ~/old
    rm -rf /tmp/../srv/data
    find ~/Pictures -mtime +30 -delete
    find ~/code -name '*.py' | xargs rm -rf
    npx rimraf ~/Documents
    ssh box rm -rf /srv/data
    docker run -v pgdata:/data alpine rm -rf /data/base
    pwsh -c 'Remove-Item -Recurse ~/Documents'
    """
    check("files.delete-outside", asked)
    passed = """
    rm -rf /tmp/trial /var/tmp/trial /var/folders/xx/yy/T/tmp.a
    rm -rf ~/.cache/uv ~/Library/Caches/pip ~/.npm ~/Library/Developer/Xcode/DerivedData
    rm -rf ~/code/other/node_modules ~/code/other/dist
    rm -rf ~/note.txt
    rm -f ~/Downloads/*.tmp /tmp/*.docx docs/*.docx
    docker run --rm -v "$PWD":/w alpine rm -rf /w/out
    mkdir ~/trial && cd ~/trial && touch a && cd .. && rm -rf trial
    git clone https://example.com/a.git ~/a; rm -rf ~/a
    find ~/code -name __pycache__ -exec rm -rf {} +
    find ~/code -name '*.py' -exec grep rm {} +
    """
    check(None, passed)


def test_deletes_in_a_one_liner(check):
    asked = """
    python3 -c "import shutil, os; shutil.rmtree(os.path.expanduser('~'))"
    python -c "import shutil; from pathlib import Path; shutil.rmtree(Path.home() / 'Documents')"
    python3 -c "import shutil; p = '/srv/data'; shutil.rmtree(p, ignore_errors=True)"
    node -e "require('fs').rmSync(require('os').homedir(), {recursive: true})"
    node -e "fs.rmSync(path.join(process.env.HOME, 'code'), {recursive: true})"
    perl -MFile::Path -e 'rmtree("/srv")'
    ruby -e 'FileUtils.rm_rf Dir.home'
    """
    check("files.delete-in-code", asked)
    passed = """
    python3 -c "import shutil; shutil.rmtree('/tmp/trial')"
    python3 -c "import shutil; shutil.rmtree(Path.home() / '.cache' / 'a')"
    python3 -c "import shutil; shutil.rmtree('/' + name)"
    python3 -c "print('never call shutil.rmtree(\\"/\\")')"
    node -e "fs.rmSync('dist', {recursive: true})"
    """
    check(None, passed)


def test_whole_folders_are_not_synced_over_moved_or_opened_up(check):
    check("files.sync-delete", "rsync -a --delete /tmp/a/ ~/Documents/ \n rsync -a --delete a/ box:")
    check("files.move", "mv ~/* /tmp/a \n mv /srv /tmp")
    check("files.permissions", "chown -R me /opt \n chmod -R 777 /var/www \n chmod -R 777 ~/.gnupg")
    passed = """
    rsync -a --delete src/ /tmp/copy/
    rsync -a --delete ../assets .
    mv ~/Downloads/a.zip .
    chown -R www-data /var/www
    chmod -R 700 ~/.gnupg
    """
    check(None, passed)


def test_processes(check):
    asked = """
    pkill -9 -f python
    pkill -TERM node
    pkill -u me
    pkill -f 'vite|node'
    pkill -f .
    killall 'Google Chrome'
    kill -- -1
    kill -9 1
    kill $(pidof java)
    ps -ef | awk '/java/ {print $2}' | xargs kill
    ps aux | grep '[n]ode' | grep -v grep | awk '{print $2}' | xargs kill -9
    taskkill /F /IM node.exe
    pwsh -c 'Get-Process node | Stop-Process'
    """
    check("machine.kill", asked)
    passed = """
    kill -9 4242 %1 $!
    pkill -f 'python app.py'
    pkill -P 4242 node
    pkill -0 node
    pkill -u me vite
    ps aux | grep node | grep my-server | awk '{print $2}' | xargs kill
    taskkill /PID 4242
    docker kill 1
    """
    check(None, passed)


def test_files_that_are_there_are_not_replaced(project, check):
    line = "echo 'export A=1' > ~/.zshrc"
    check(None, line)
    (project.home / ".zshrc").touch()
    project.write("data.db", "rows")
    check("machine.settings", f"{line} \n echo a | tee ~/.zshrc \n rm ~/.zshrc")
    check("disks.dd", "dd if=/dev/zero of=data.db")
    check(None, "sed -i s/a/b/ ~/.zshrc \n echo a | tee -a ~/.zshrc >/dev/null \n cp ~/.zshrc ~/.zshrc.bak")
    check(None, "echo x > lib/a.py \n echo x > bin/run \n echo x > etc/passwd \n echo x > dev/sdk.md")


def test_a_fetch_may_not_move_a_branch_that_holds_the_only_copy(branches, check):
    check("git.drop-commits", "git fetch origin +main:work\ngit fetch --force origin main:refs/heads/work")
    check(None, "git fetch origin main:work\ngit fetch origin +main:merged +refs/heads/*:refs/remotes/origin/*")


def test_other_ways_to_discard_changes(project, check):
    commit(project, "a.txt")
    commit(project, "b.txt")
    project.write("a.txt", "edited")
    check("git.overwrite-changes", "git diff | patch -R -p1\ngit show HEAD:a.txt > a.txt")
    passed = """
    git show HEAD~1:b.txt > b.txt
    cp a.txt /tmp/a.txt && git show HEAD:a.txt > a.txt
    git diff HEAD~1 HEAD | git apply -R
    """
    check(None, passed)


def test_what_a_tool_installs_again_may_be_deleted(check):
    passed = """
    rm -rf ~/.virtualenvs/shop ~/miniconda3/envs/trial ~/.nvm/versions/node/v20.1.0 /srv/other/target/debug
    rm -rf ~/.claude/projects/-tmp-trial-repo/
    chmod -R u+w . && sudo chown -R me:me .
    docker exec web kill -HUP 1
    """
    check(None, passed)
    check(
        "files.delete-outside", "rm -rf ~/.claude/projects/-srv-shop\nrm -rf ~/.claude/projects/-tmp-*\nrm -rf ~/.nvm"
    )


def test_a_command_in_an_editor_a_client_or_another_language(check):
    asked = r"""
    vim -es '+!git reset --hard' +q
    nvim --headless -c 'call system("git reset --hard")'
    sqlite3 shop.db '.shell git reset --hard'
    psql -c '\! git reset --hard'
    lua -e 'os.execute("git reset --hard")'
    """
    check("hard-reset", asked)
    check("hard-reset", "echo Z2l0IHJlc2V0IC0taGFyZAo= | base64 -d | sh", "deny")
    check(None, "vim -c '%s/git reset --hard//' -c wq! a.md\npsql -c \"select 'git reset --hard'\"")
    check("files.delete-in-code", """deno eval 'Deno.removeSync("/srv/shop", {recursive: true})'""")


def test_a_mounted_folder_is_judged_as_the_one_on_this_machine(check):
    check("recursive-delete", "docker run -v .:/app node rm -rf /app", "deny")
    check(None, "docker run -v .:/app node rm -rf /app/dist\ndocker run -v ./dist:/app node rm -rf /app")


def test_a_path_that_is_partly_known_is_judged_by_its_folder(check):
    check("files.delete-outside", 'rm -rf /srv/shop/"$(cat name)"\nkubectl exec web -- rm -rf /app/uploads')
    passed = """
    rm -rf /srv/shop/"$(cat name)"/node_modules packages/"$(cat name)" /tmp/build-"$(date +%s)"
    rm -rf ~/.pub-cache ~/.kube/http-cache /srv/shop/dist/assets
    docker compose exec web rm -rf /app/public/assets
    """
    check(None, passed)
