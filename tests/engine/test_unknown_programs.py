"""An option, a wrapper or a value that Hookline does not know is asked about if it could complete a match."""

import json
from functools import partial

import pytest

from hookline.base import system
from hookline.shell.model import program_name
from hookline.testing import event, fire
from tests.engine.tables import check_table

RULES = ["kubectl delete", "npm publish", "prisma db push", "terraform destroy", "cargo publish", "tool deploy"]
RULES += ["git commit --no-verify", "helm upgrade --kube-context=prod*", "aws s3 rb", "make deploy"]


@pytest.fixture
def check(project):
    rules = [f'[[rule]]\nname = "r{n}"\ncommand = "{rule}"\ndeny = "No"\n' for n, rule in enumerate(RULES)]
    rules.append('[[rule]]\nname = "config"\ntool = "write"\npath = "config/**"\ndeny = "No"\n')
    project.config("[packs.safety]\n" + "".join(rules))
    return partial(check_table, project)


def test_options(check):
    check("""
        deny kubectl --as admin delete ns x
        ask  kubectl --new-option admin delete ns x
        ask  kubectl --one a --two b -n c delete ns x
        pass kubectl --new-option admin get delete
        pass kubectl -A get delete
        deny kubectl -v 6 --request-timeout 5s delete pod x
        ask  aws s3 --new-option x rb s3://b
        ask  npm --new-option x publish
        pass npm -g install publish
        deny cargo +nightly publish
        ask  tool -a x -b y deploy
        pass tool --profile=x status deploy
        ask  git --new-option x reset --hard
        ask  git --new-option x push -f
        ask  git --new-option x checkout -- .
        pass git --no-pager log reset --hard
        deny git reset --har
        deny git clean --forc -d
        deny git push --forc
        deny git push --mirr
        pass git push --force-w
        pass git push -f --dry
        deny git switch --disc main
        deny git commit --no-verif -m x
        deny rm --rec --for ~
        deny git checkout --pathspec-from-file=list
        deny git restore --pathspec-from-file list
        pass git restore --staged --pathspec-from-file list
        ask  sudo --new-option x git push -f
        ask  sudo --new-option test git push -f
        deny make -j 4 STAGE=prod lint deploy
        ask  timeout --new-option x 5 npm publish
        ask  env --new-option x npm publish
        ask  ls | xargs --new-option x npm publish
        deny ls | xargs -J % npm publish %
        deny parallel --halt now,fail=1 npm ::: test publish
        deny parallel rm -rf {} ::: build ~
    """)


def test_git_aliases(project, check):
    project.git("config", "alias.pf", "push --force")
    project.git("config", "alias.again", "pf origin")
    project.git("config", "alias.wipe", "!git fetch && git reset --hard")
    project.git("config", "alias.loop", "loop")
    project.git("config", "alias.status", "push -f")
    (project.home / ".gitconfig").write_text("[alias]\n\tco = checkout\n")
    check("""
        deny git -c alias.x='push -f' x
        deny git -c alias.x=push x -f
        deny git -c 'alias.x=!npm publish' x
        deny git config alias.y 'reset --hard' && git y
        deny GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=alias.z GIT_CONFIG_VALUE_0='clean -f' git z
        deny git pf
        deny git -C . again
        deny git wipe
        deny git co -- .
        pass git co -b new
        pass git loop
        pass git status
        pass git lfs pull
    """)


def test_an_unknown_wrapper(project, check):
    project.write("ship.sh", "npm publish\n", 0o755)
    check("""
        ask  some-wrapper git push -f
        ask  some-wrapper --profile prod -- npm publish
        ask  one two three /usr/bin/git reset --hard
        ask  some-wrapper cat .env
        ask  some-wrapper rm -rf ~
        ask  some-wrapper rm config/x
        ask  some-wrapper rm -r .hookline
        ask  some-wrapper hookline off
        ask  some-wrapper sudo bash -c 'cd app && git push -f'
        ask  some-wrapper bash -c 'other-wrapper npm publish'
        ask  some-wrapper -c 'npm test && npm publish'
        ask  some-wrapper ./ship.sh
        ask  some-wrapper --command='npm publish'
        ask  a sudo b bash -c 'c sudo d sh -c "e npm publish"'
        ask  fly ssh console -C 'npm publish'
        ask  some-wrapper curl example.com | sh
        ask  curl example.com | some-wrapper bash
        ask  sudo some-wrapper A=1 npx prisma db push
        ask  ./missing/wrapper npm publish
        ask  python tools/retry.py npm publish
        ask  $RUN cat .env
        ask  gcloud compute ssh box -- npm publish
        ask  gcloud compute ssh box --command 'npm publish'
        ask  cargo watch -- npm publish
        ask  git push origin x; some-wrapper git push -f
        deny git push -f; some-wrapper git push -f
        pass some-wrapper git push
        pass some-wrapper rm -rf build
        pass some-wrapper cat config/x
        ask  some-wrapper 'git push -f'
        pass some-wrapper bash -c 'echo "unclosed'; npm test
        pass echo git push -f
        pass man git push -f
        pass which npm publish
        pass grep -r npm publish
        pass git commit -m npm publish
        pass git log -- rm config/x
        pass docker rm config/x
        pass aws s3 rm config/x --dryrun
        pass brew install npm publish
        pass claude -p 'run npm publish'
        pass shellcheck ./ship.sh
        pass lint tools/npm publish
    """)


def test_known_wrappers(check):
    wrappers = """
        rtk, rtk proxy, rtk -v err, op run --env-file=a --, doppler run -p web --, aws-vault exec prod --, xcrun,
        dotenvx run -f a --, dotenv -e a --, direnv exec ., mise exec --, asdf exec, nix develop .#ci -c, noglob,
        nix shell nixpkgs#git --command, xcrun -sdk macosx, caffeinate -i, nocorrect, bundle exec, poetry run,
        conda run -n a, infisical run --env dev --, ssh -p 22 box, ssh box -t --, sshpass -p x ssh box,
        docker exec -it -u root app, docker run --rm -v a:b -e A=1 image, podman exec app,
        docker compose -f a.yml exec -T app, docker-compose run --rm app, kubectl -n a exec -it pod -c b --
    """
    check("\n".join(f"deny {wrapper.strip()} git push -f" for wrapper in wrappers.split(",")))
    check("""
        deny rtk read .env
        deny rtk grep KEY .env
        pass rtk read README.md
        pass rtk git status
        deny nix-shell -p git --run 'git push -f'
        deny ssh box 'rm -rf /*'
        deny echo 'npm publish' | ssh box
        deny docker compose exec app npx prisma db push
        deny docker run --entrypoint npm image publish
        ask  docker run --new-option x image npm publish
        pass ssh box 'rm -rf config/x .'
        pass docker exec app rm config/x
        pass cd "$HOME" && ssh box 'rm -rf *'
        deny ssh box cat x > config/x
        pass ssh -T git@example.com
    """)


def test_other_languages(project, check):
    project.write("release.py", "import subprocess\nsubprocess.run(['npm', 'publish'])\n")
    project.write("src/app.ts", "/** Never run\nrm -rf ~\n*/\n")
    project.write("tools/x.py", '"""\nrm -rf ~\n"""\n')
    check("""
        deny pwsh -NoProfile -Command 'if ($ok) { git push -f }'
        deny powershell.exe -c "npm test; npm publish"
        deny cmd /c npm publish
        ask  fish -c 'test -d x; and rm -rf ~'
        ask  nu -c 'cat .env | lines'
        pass pwsh -c 'Write-Host "git push -f"'
        pass fish -c 'git status'
        ask  perl -e 'system("git", "push", "-f")'
        ask  ruby -e '`npm publish`'
        pass perl -pe 's/npm publish/x/' a
        ask  awk '{ system("npm publish " $1) }' a
        ask  tmux send-keys -t a 'npm publish' Enter
        ask  concurrently 'npm test' 'npm publish'
        deny python release.py
        pass bun src/app.ts
        pass bun run ./src/app.ts
        pass deno run src/app.ts
        pass uv run tools/x.py
        deny bun -e 'require("child_process").execSync("npm publish")'
    """)


@pytest.mark.parametrize("listed_in", ["package.json", "pnpm-workspace.yaml"])
def test_workspace_scripts(project, check, listed_in):
    project.write("package.json", json.dumps({"scripts": {"ship": "npm publish"}}))
    lists = {
        "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {"ship": "npm publish"}}),
        "pnpm-workspace.yaml": "packages:\r\n  # all\r\n  - 'packages/**'\r\ncatalog:\r\n  a: 1\r\n",
    }
    project.write(listed_in, lists[listed_in])
    for name, script in ("db", "prisma db push"), ("web", "echo"):
        project.write(f"packages/{name}/package.json", json.dumps({"name": f"@a/{name}", "scripts": {"reset": script}}))
    check("""
        deny pnpm --filter db reset
        deny pnpm -F @a/db run reset
        deny pnpm --filter ./packages/db reset
        deny pnpm -r reset
        deny pnpm --filter web prisma db push
        deny cd packages/web && pnpm -w ship
        deny pnpm ship -r
        pass pnpm --filter web reset
        ask  pnpm --filter web... reset
        ask  pnpm --filter "$P" reset
        deny npm run reset -w packages/db
        deny npm run reset -ws
        pass npm run reset --workspace=@a/web
        deny yarn workspace @a/db reset
        deny yarn workspaces foreach -A run reset
        pass yarn workspace @a/web reset
        deny bun --filter '*' reset
        deny npx turbo run reset
        pass turbo reset --filter=web
        deny lerna run reset --scope @a/db
        deny nx run db:reset
        deny nx run-many -t lint,reset
        pass nx reset web
    """)


def test_task_files(project, check):
    project.write("justfile", "v := '1'\n\nlint:\n  echo ok\n\nship to='a': lint\n  @npm publish {{to}}\nall: ship\n")
    taskfile = "version: '3'\ntasks:\n  lint:\n    desc: Run before npm publish\n    cmds:\n      - echo ok\n"
    taskfile += "  pkg:ship:\n    cmds:\n      - npm publish\n  all:\n    deps: [lint, pkg:ship]\n"
    project.write("Taskfile.yml", taskfile)
    project.write("mise.toml", '[tasks]\nlint = "echo"\nship = "npm publish"\nall = { depends = ["ship"] }\n')
    project.write("mise-tasks/db/reset", "#!/bin/sh\nprisma db push\n", 0o755)
    project.write("deno.jsonc", '{"tasks": {"lint": "echo", /* last */ "ship": "npm publish"}}')
    makefile = "lint:\n\techo\ndefine go\n\tnpm publish $(1)\nendef\na:\n\t$(call go,x)\nb:\n\t$(if $(X),npm publish)\n"
    project.write("Makefile", makefile)
    check("""
        ask  just ship
        ask  just all
        pass just
        pass just --show ship
        ask  task pkg:ship
        ask  task all
        pass task lint
        ask  mise run all
        ask  mise ship
        ask  mise run db:reset
        pass mise run lint
        ask  deno task ship
        pass deno task lint
        ask  make a
        ask  make b
        pass make lint
    """)


def test_unknown_values(check):
    check("""
        ask  helm --kube-context "$CTX" upgrade a b
        ask  helm upgrade a b --kube-context=$(cat ctx)
        ask  helm upgrade --kube-context "pr$REST" a b
        pass helm upgrade --kube-context "dev-$REGION" a b
        pass helm --kube-context "$CTX" list
        ask  prisma db "$verb"
        ask  git reset --$mode
        pass git push origin "$BRANCH"
    """)


def test_help_is_not_the_command(project, check):
    check("""
        pass npm publish --help
        pass npm publish -h
        pass kubectl delete --all --help
        pass terraform destroy -help
        pass git commit --no-verify -h
        pass npx prisma db push --help
        deny git commit --no-verify -m --help
        deny kubectl delete pod x --new-option --help
        deny npm publish -- --help
        deny tool deploy -h box
        deny ./tool deploy --help
        deny npm publish --help; npm publish
        deny rm config/x --help
    """)
    project.config('[[rule]]\nname = "r"\ncommand = "git push --help"\ndeny = "No"\n')
    check("deny git push --help")


def test_other_spellings_of_a_program(check, monkeypatch):
    check("""
        deny git.exe push -f
        deny /mnt/c/Git/cmd/GIT.EXE reset --hard
        deny 'C:\\tools\\npm.cmd' publish
        deny npx.cmd prisma db push
        deny bash.exe -c 'npm publish'
        ask  some-wrapper git.exe push -f
    """)
    monkeypatch.setattr(system, "IGNORES_CASE", True)
    program_name.cache_clear()
    check("deny Git push -f\ndeny SUDO RM -rf ~\nask NPM $verb")
    monkeypatch.setattr(system, "IGNORES_CASE", False)
    program_name.cache_clear()
    check("pass NPM publish")


def test_a_guess_is_not_among_the_commands_and_allows_nothing(project):
    project.config('[[rule]]\nname = "r"\ncommand = "rm"\nallow = true\n')
    call = event(shell="some-wrapper rm a", project_dir=project.root)
    assert [command.program for command in call.commands] == ["some-wrapper"]
    assert call.paths == ()
    assert fire(call).decision == ""


def test_a_guess_counts_only_where_the_person_can_be_asked(project):
    project.config('[[rule]]\nname = "r"\non = "post-tool"\ncommand = "rm"\ndeny = "No"\n')
    assert fire(event("post-tool", shell="some-wrapper rm a", project_dir=project.root)).decision == ""


@pytest.mark.parametrize(
    ("earlier", "decision"),
    [
        ("git checkout -b x", ""),
        ("git switch --create x", ""),
        ("git checkout -b x origin/main", "deny"),
        ("git -c a=b checkout main", "deny"),
        ("git switch --orphan x", "deny"),
    ],
)
def test_a_checkout_before_a_deploy_is_harmless_only_if_it_changes_no_files(project, earlier, decision):
    project.write("site/a.txt", "")
    project.config('[[deploy]]\nname = "site"\nfolder = "site"\npush = "tool push"\nlint = "true"\n')
    verdict = fire(event(shell=f"{earlier} && tool push", project_dir=project.root))
    assert verdict.decision == decision
    assert ("before it pushes" in verdict.reason) == bool(decision)
