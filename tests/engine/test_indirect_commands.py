"""A guarded command, branch or file is found when the line reaches it by another name or through another program."""

import json
import os
from functools import partial

import pytest

from hookline.shell import listed
from hookline.testing import event, fire
from tests.engine.tables import check_table

COMMANDS = ["npm publish", "docker push", "docker compose down", "helm uninstall", "terraform apply", "kubectl delete"]
COMMANDS += ["gcloud run deploy", "systemctl stop", "tool deploy", "podman-compose"]
OTHER_RULES = """
[[rule]]
name = "main"
command = "git push"
branch = "main"
deny = "No"

[[rule]]
name = "config"
tool = "write"
path = "config/**"
deny = "No"
"""


@pytest.fixture
def check(project):
    rules = [f'[[rule]]\nname = "r{n}"\ncommand = "{rule}"\ndeny = "No"\n' for n, rule in enumerate(COMMANDS)]
    project.config("[packs.safety]\n" + "".join(rules) + OTHER_RULES)
    project.write("config/prod.yaml", "host: old-name\n")
    project.write("src/app.py", "old_function()\n")
    project.git("checkout", "-qB", "main")
    project.git("commit", "-q", "--allow-empty", "-m", "First")
    project.git("checkout", "-qb", "feat")
    return partial(check_table, project)


def test_other_spellings(check):
    check("""
        deny npm pub
        deny npm --tag next publ
        pass npm pack
        pass npm pub --help
        deny docker --context remote image push app
        pass docker image ls push
        deny docker-compose -f a.yml down
        deny helm -n app delete api
        deny gcloud beta run deploy api
        deny hub push -f
        deny hub push origin main
        pass hub push origin feat
        deny git subtree push --prefix docs origin main
        pass git subtree push -P docs origin gh-pages
        pass git subtree pull -P docs origin main
        ask  $KUBECTL delete pod x
        pass $KUBECTL get pods
        deny alias k=kubectl; k delete pod x
    """)


def test_an_allow_rule_still_covers_the_spelling_that_it_names(project):
    project.config('[[rule]]\nname = "i"\ncommand = "npm i"\nallow = true\n')
    assert fire(event(shell="npm i", project_dir=project.root)).decision == "allow"


def test_an_allow_rule_does_not_cover_another_program_by_its_spelling(project):
    project.config('[[rule]]\nname = "status"\ncommand = "git status"\nallow = true\n')
    assert not fire(event(shell="hub status", project_dir=project.root)).decision


def test_commands_inside_other_commands(check):
    check("""
        deny git filter-branch --tree-filter 'npm publish' HEAD
        ask git filter-branch --tree-filter 'rm -f config/prod.yaml' HEAD
        deny git for-each-repo --config=repos push -f
        pass git for-each-repo --config=repos fetch
        deny docker run --entrypoint sh node -c 'npm publish'
        ask  docker run --rm hashicorp/terraform:1.9 apply
        pass docker run --rm hashicorp/terraform:1.9 plan
        deny minikube kubectl -- delete pod x
        ask  aws ssm send-command --parameters 'commands=["uptime","systemctl stop nginx"]'
        ask  aws ssm send-command --parameters '{"commands": ["systemctl stop nginx"]}'
        ask  aws ssm send-command --parameters commands="systemctl stop nginx"
        pass aws ssm send-command --parameters 'commands=["systemctl status nginx"]'
        ask  echo 'npm publish' | at now
        ask  osascript -e 'do shell script "git push -f"'
        pass osascript -e 'display notification "npm publish done"'
    """)


def test_a_quoted_argument_is_a_line_unless_it_reads_as_text(check):
    check("""
        ask  some-tool 'npm publish'
        ask  pssh -h hosts 'cd app && sudo systemctl stop nginx'
        ask  gh codespace ssh -c name 'npm publish'
        ask  some-tool 'git commit -m "Fix the build" && npm publish'
        ask  some-tool 'for tag in x y; do docker push $tag; done'
        pass some-tool -m 'npm publish'
        pass tracker create 'npm publish fails'
        pass some-tool 'npm publish fails on Windows'
        pass some-tool 'fix npm publish'
    """)


def test_scripts_that_a_package_manager_runs_itself(project, check):
    project.write("package.json", json.dumps({"scripts": {"postversion": "npm publish", "ship": "npm publish"}}))
    check("""
        ask  npm version patch
        pass npm version
        pass npm version patch --ignore-scripts
        pass npm install
        deny npm rum ship
        deny node --run ship
    """)


def test_scripts_that_are_not_named_by_their_paths(project, check, monkeypatch):
    project.write("tools/bin/release", "#!/bin/sh\nnpm publish\n")
    project.write("tools/ok/lint.sh", "#!/bin/sh\nls\n")
    check("""
        pass release
        deny PATH=tools/bin:$PATH release
        deny export PATH="$PWD/tools/bin:$PATH"; release now
        ask  find tools -type f -exec sh {} ';'
        pass find tools -name '*.sh' -exec sh {} ';'
        pass find tools -type f -exec wc -l {} +
        ask  ls tools/bin/* | xargs -n1 bash
        ask  run-parts tools/bin
        pass run-parts tools/ok
    """)
    monkeypatch.setenv("PATH", f"{project.root}/tools/bin{os.pathsep}{os.environ['PATH']}")
    check("deny release")


def test_the_branch_after_commands_that_are_no_checkout(project, check):
    check("""
        deny git branch -M main && git push -u origin HEAD
        pass git branch -m old main && git push
        deny git rebase feat main && git push
        pass git rebase main && git push
        ask  git checkout - && git push
        pass git checkout main && git checkout - && git push
        deny git worktree add ../other main && cd ../other && git push
        pass git worktree add -b fix ../other main && cd ../other && git push
        ask  git clone https://example.com/app.git && cd app && git push
        pass git clone https://example.com/app.git && cd app && git checkout -b fix && git push
        pass gh pr checkout 12 && git push
    """)


def test_files_that_a_pipeline_lists(check):
    check(r"""
        ask  grep -rl old-name . | xargs sed -i s/old/new/
        pass grep -rl old_function . | xargs sed -i s/old/new/
        pass grep -rl --include='*.py' old . | xargs sed -i s/old/new/
        ask  sed -i s/old/new/ $(rg -l 'nothing|old.names?')
        pass rg -l old | xargs wc -l
        pass rg -l old -t py | xargs sed -i s/old/new/
        ask  rg -l 'old(er)?-name' | xargs sed -i s/old/new/
        pass find . -type f | xargs grep -l old_function | xargs sed -i s/old/new/
        ask  git ls-files '*.yaml' | xargs rm
        pass git ls-files | grep '\.py$' | xargs sed -i s/a/b/
        ask  for f in $(grep -rl old .); do sed -i s/a/b/ $f; done
        ask  find . -name '*.yaml' | while read -r f; do rm "$f"; done
        pass find . -name '*.yaml' | while read -r f; do cp "$f" "$backup"; done
        ask  find config -type f -exec sh -c 'rm "$1"' _ {} ';'
        deny find config -name '*.yaml' -exec prettier --write {} +
        ask  ls | grep conf | xargs rm -r
        ask  fd -e yaml -x rm
        pass fd -e py -x rm
        ask  ls config/* | xargs prettier --write
        deny find . -regex '.*\.\(yml\|yaml\)' -delete
        pass find -E . -regex '.*\.(pyc|pyo)' -delete
    """)
    check(
        r"""
        ask  Get-ChildItem config | Where-Object { $_.Length -gt 0 } | Remove-Item
        pass Get-ChildItem config | Where-Object Name -like '*.log' | Remove-Item
        pass Get-ChildItem config | Where-Object { $_.Extension -eq '.log' } | Remove-Item
        deny Get-ChildItem -Recurse -Filter *.yaml | Remove-Item
        ask  Get-ChildItem config -File | ForEach-Object { Remove-Item $_.FullName }
        deny wsl -e bash -c 'rm -rf ~'
        pass Write-Verbose "npm publish skipped"
        deny robocopy src config /MIR
        pass robocopy config backup /MIR
        deny Remove-Item -Recurse C:\Windows
        """,
        tool="PowerShell",
    )


def test_files_that_other_programs_change(project, check):
    project.write("fix.diff", "--- a/config/prod.yaml\n+++ b/config/prod.yaml\n@@ -1 +1 @@\n-a\n+b\n")
    project.write(".env", "KEY=value\n")
    check("""
        deny npx prettier --write config/prod.yaml
        pass npx prettier --check config/prod.yaml
        pass eslint --fix --config config/prod.yaml src/app.py
        ask  prettier --write config
        deny prettier --write 'config/**/*.yaml'
        ask  cat $(find . -name .env)
        deny printf -- '--- a/config/x\\n+++ b/config/x\\n' | git apply
        pass python3 tool.py --write --input config/prod.yaml
        deny sd old new config/prod.yaml
        deny gzip config/prod.yaml
        pass gzip -c config/prod.yaml
        deny git apply fix.diff
        pass git apply --check fix.diff
        deny patch -p1 < fix.diff
        deny aws s3 cp s3://bucket/a config/prod.yaml
        pass aws s3 cp config/prod.yaml s3://bucket/a
        deny docker cp web:/a config/prod.yaml
        ask  some-tool -o config/new.yaml
        pass some-tool config/prod.yaml -o build/a.json
        deny echo a | xargs -J % cp % config/
        deny echo "'config/a b'" | xargs rm
        deny echo a,config/b | xargs -d, rm
        deny xargs -a .env
        pass export $(xargs -a .env)
    """)


def test_past_a_limit(check, monkeypatch):
    words = " ".join(f"word{number}" for number in range(400))
    program = "import os; os.system('npm publish') #" + "x" * 300_000
    monkeypatch.setattr(listed, "MAX_FILES", 0)
    check(f"""
        ask  some-tool {words} tool deploy
        ask  some-tool {words} rm config/prod.yaml
        pass some-tool {words}
        deny echo {words} config/prod.yaml | xargs rm
        pass echo {words} | xargs rm
        ask  echo "{program}" | python3
        ask  python3 <<< "{program}"
        ask  grep -rl nothing . | xargs rm
    """)


def test_a_plain_rm_with_a_variable_that_is_set_nowhere(check):
    check("""
        deny rm -f $NOWHERE/*
        deny rm "$NOWHERE"/bin/*
        pass rm -f $NOWHERE/*.o
        pass rm -f "${NOWHERE:?}"/*
        ask  rm -f /opt/*
        pass rm -f "$NOWHERE"
    """)


def test_help_as_a_word(project):
    project.config('[[rule]]\nname = "rm"\ncommand = "aws s3 rm"\ndeny = "No"\n')
    check_table(project, "pass aws s3 rm help\ndeny aws s3 rm s3://bucket/help")


def test_the_current_branch_in_a_powershell_variable(check):
    check("pass $name = git branch --show-current; git push origin $name", tool="PowerShell")
