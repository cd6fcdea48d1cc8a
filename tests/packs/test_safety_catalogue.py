"""The safety pack's rules for data and infrastructure. These lines are only ever read, never run."""

import re
import subprocess
import sys

import pytest

from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.packs.safety import client_input, operations, sql
from hookline.policy.project import Project
from hookline.testing import event
from tests import generated

TARGET_VARIABLES = ("KUBECONFIG", "HELM_KUBECONTEXT", "AWS_PROFILE", "AWS_ENDPOINT_URL", "PGHOST", "MYSQL_HOST")


@pytest.fixture
def says(project, monkeypatch):
    project.config("[packs.safety]")
    for name in TARGET_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    loaded = Project(str(project.root), Deadlines())
    return lambda **given: loaded.judge(event(project_dir=project.root, **given), Engine(Deadlines())).verdict


@pytest.fixture
def check(says):
    def check(asked="", passed=""):
        """A line of the text that is indented by four spaces starts a new shell line."""
        expected = dict.fromkeys(filter(None, asked.strip().split("\n    ")), "ask")
        expected |= dict.fromkeys(filter(None, passed.strip().split("\n    ")))
        assert {line: says(shell=line).decision or None for line in expected} == expected

    return check


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("drop table if exists a, b", ["DROP TABLE"]),
        ("SELECT 1;\r\n-- why\r\nTRUNCATE a", ["TRUNCATE"]),
        ("delete from a where 1 = 1", ["DELETE"]),
        ("update a set n = (select n from b where id = 1)", ["UPDATE"]),
        ("with d as (delete from a returning *) select * from d where true", ["DELETE"]),
        ("explain analyze delete from a", ["DELETE"]),
        ("alter table a add b int, drop column c", ["ALTER"]),
        ("create table b (n int)\nGO\nif object_id('a') is not null drop table a", ["DROP TABLE"]),
        ("do $$ begin drop table a; end $$", ["DROP TABLE"]),
        ("/*!40000 DROP DATABASE shop*/;", ["DROP DATABASE"]),
        (r"select 'C:\'; drop table a; select 'x'", ["DROP TABLE"]),
        ("\\echo starting\ndrop table a", ["DROP TABLE"]),
        ("create table if not exists a (n int); delete from a", ["DELETE"]),
        ("drop table a; create table a (n int)", ["DROP TABLE"]),
        ("begin; delete from a; commit; begin; rollback", ["DELETE"]),
        ("delete from a\nupdate b set n = 1\nselect * from b where n = 1", ["DELETE", "UPDATE"]),
        ("delete from a where id = id", ["DELETE"]),
        ("do $$ begin execute 'drop table ' || name; end $$", ["DROP TABLE"]),
        ("delete from a -- where id = 1", ["DELETE"]),
        ("insert into a values (1);\n" * 20_000 + "drop table a", ["a long script"]),
        ("select 'drop table a', \"delete\", $$truncate a$$ /* drop table a */ -- drop table a", []),
        ("delete from a where id = 1; update a set n = 1 where id in (select id from b)", []),
        ("alter table a add foreign key (b) references b on delete cascade on update set null", []),
        ("alter table a drop constraint c, alter n drop not null, alter n drop default", []),
        ("insert into a values (1) on conflict (n) do update set n = 2", []),
        ("insert into a values (1) on duplicate key update n = 2", []),
        ("select truncate(1.5, 0), a.delete from a for update nowait", []),
        ("grant update, delete, truncate on a to b; explain delete from a", []),
        ("drop trigger if exists t on a; create trigger t after update on a execute function f()", []),
        ("create temp table t (n int); update t set n = 1; drop table t", []),
        ("begin; delete from a; rollback;", []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_sql_is_read_as_sql(text, found):
    losses = [loss.what for loss in sql.losses(text)]
    assert len(losses) == len(found)
    assert all(map(str.startswith, losses, found))


def test_sql_is_found_wherever_the_client_gets_it(project, check, monkeypatch):
    project.write("db/wipe.sql", "\ufeffDROP TABLE orders;\r\n")
    project.write("db/read.sql", "-- DROP TABLE orders\nSELECT 1;\n")
    project.write("big.sql", "SELECT 1;\n" * 200)
    (project.root / "wide.sql").write_text("DROP TABLE orders", "utf-16")
    monkeypatch.setattr(client_input, "MAX_READ", 1000)
    check(
        asked="""
    mysql shop -e'drop table a'
    psql --command="truncate $TABLE"
    psql <<< 'drop table a'
    psql <<'END'\nselect 1;\ndrop table a;\nEND
    cat <<END | psql\ndrop table a;\nEND
    printf 'select 1;\\ndrop table a;' | psql
    psql -f db/wipe.sql
    psql -f big.sql
    cd db && mysql shop < wipe.sql
    cat db/*.sql | docker exec -i db psql
    for f in db/*.sql; do psql -f "$f"; done
    psql -c "$(cat db/wipe.sql)"
    sqlite3 shop.db '.read db/wipe.sql'
    sqlcmd -i wide.sql
    psql -Atc "select 'drop table ' || tablename from pg_tables" | psql
    curl 'localhost:8123/?query=DROP%20TABLE%20a'
    echo 'truncate a' | curl db.example.com:8123 --data-binary @-
    cat > new.sql <<END\ndrop table a;\nEND\npsql -f new.sql
    echo 'drop table a' > new.sql; psql < new.sql
    ssh db "psql -c 'drop table a'"
    npx wrangler d1 execute shop --remote --file db/wipe.sql
    """,
        passed="""
    psql -f db/read.sql
    psql -f missing.sql
    psql -c 'select 1' -o db/wipe.sql
    cat > notes.md <<END\ndrop table a;\nEND\npsql <<END\nselect 1;\nEND
    cat db/wipe.sql; psql -c 'select 1'
    grep -rn 'DROP TABLE' db
    npx wrangler d1 execute shop --local --file db/wipe.sql
    """,
    )


def test_a_database_is_throwaway_only_if_it_is_local_and_named_so(check, monkeypatch):
    check(
        asked="""
    psql -h localhost shop -c 'drop table a'
    psql -h db.example.com shop_test -c 'drop table a'
    psql postgres://me:test@db.example.com:5432/shop_test -c 'drop table a'
    psql 'host=db.example.com dbname=shop_test' -c 'drop table a'
    psql -h "$HOST" shop_test -c 'drop table a'
    psql "$TEST_URL" -c 'drop table a'
    psql -U test -c 'drop table a'
    psql shop_test -c 'drop database shop'
    psql shop_test -c '\\c shop' -c 'drop table a'
    PGHOST=db.example.com dropdb shop_test
    ssh db dropdb shop_test
    dropdb latest
    mysql shop_test -e 'drop table shop.a'
    mysql -u root -pDtest -e 'drop table a'
    sqlite3 shop.db 'drop table a'
    mongosh shop_test --eval 'db.getSiblingDB("shop").dropDatabase()'
    RAILS_ENV=test DATABASE_URL=postgres://db.example.com/shop rails db:drop
    NODE_ENV=test prisma migrate reset
    """,
        passed="""
    psql -h 127.0.0.1 -p 5433 -U me shop_test -c 'drop table a'
    psql postgres://me@localhost:5432/shop_test?sslmode=disable -c 'drop table a'
    psql -c 'drop database if exists "shop_test"'
    docker compose exec db psql -d shop_test -c 'truncate a'
    mysql -u root -phunter2 shop_test -e 'drop table a'
    sqlite3 /tmp/shop.db 'drop table a'
    duckdb -c 'drop table a'
    rake db:drop RAILS_ENV=test
    DATABASE_URL=file:./test.db prisma migrate reset
    """,
    )
    monkeypatch.setenv("PGHOST", "db.example.com")
    check(asked="dropdb shop_test", passed="dropdb -h localhost shop_test")


def test_the_kubernetes_context_is_read_from_the_config(project, check):
    check(asked="kubectl delete ns shop")
    (project.home / ".kube").mkdir()
    (project.home / ".kube/config").write_bytes('\ufeffkind: Config\r\ncurrent-context: "kind-dev"\r\n'.encode())
    project.write("prod.yaml", '{"current-context": "prod"}')
    project.write("broken.yaml", "current-context: [")
    check(
        asked="""
    kubectl --context prod delete ns shop
    kubectl --context "$CONTEXT" delete ns shop
    kubectl --server https://k8s.example.com delete ns shop
    KUBECONFIG=prod.yaml kubectl delete ns shop
    kubectl --kubeconfig broken.yaml delete ns shop
    kubectl config use-context prod && kubectl delete ns shop
    aws eks update-kubeconfig --name shop; helm uninstall shop
    ssh box kubectl delete ns shop
    """,
        passed="""
    kubectl delete ns shop
    helm delete shop
    kubectx minikube && kubectl delete ns shop
    KUBECONFIG=prod.yaml minikube kubectl -- delete ns shop
    """,
    )


def test_dry_runs_emulators_and_unknown_words(check):
    check(
        asked="""
    kubectl delete ns shop --dry-run=none
    kubectl delete ns shop --dry-run=client; kubectl delete ns shop
    aws --endpoint-url https://localhost.example.com s3 rb s3://shop
    terraform "$ACTION"
    vercel --token "$TOKEN" remove shop
    bin/rails db:create db:schema:load
    gcloud --quiet beta container clusters delete main
    docker volume rm shop_test shop_data
    """,
        passed="""
    AWS_ENDPOINT_URL=http://localhost:4566 aws s3 rb s3://shop
    aws --profile localstack sqs purge-queue --queue-url x
    aws rds delete-db-instance help
    cdk destroy --help
    vercel --token "$TOKEN"
    python "$SCRIPT" "$ARGUMENT"
    gcloud config set project "$PROJECT"
    gcloud run services logs tail delete-worker
    docker volume rm shop_test
    """,
    )


def test_a_deleting_verb_counts_only_where_a_verb_can_stand(check):
    check(
        asked="""
    gcloud run jobs delete nightly
    az search service delete -n shop
    doctl databases del 7
    firebase --project shop apphosting:backends:delete web
    neon db delete shop
    wrangler queues purge mail
    railway environment rm staging
    """,
        passed="""
    gcloud run deploy delete --source .
    heroku run rm old.txt
    heroku buildpacks:remove heroku/nodejs
    fly logs -a delete
    supabase migration new delete
    vercel deploy --token "$TOKEN" --force
    cdk deploy --profile "$PROFILE" --force
    """,
    )


def test_a_delete_request_is_judged_by_its_server(check):
    check(
        asked="""
    curl -X DELETE https://api.example.com/v1/monitors/1
    curl -X DELETE api.machines.dev/v1/apps/shop
    wget --method=DELETE https://example.com/repos/shop
    curl https://search.example.com/orders/_delete_by_query -d '{"query": {"match_all": {}}}'
    """,
        passed="""
    curl -X DELETE https://staging.example.com/orders/1
    curl -X DELETE https://shop.test/orders/1
    curl -X DELETE http://web:3000/orders/1 --cacert ca.pem
    curl -X DELETE http://192.168.1.7/orders/1
    curl -X DELETE "$BASE/orders/1"
    """,
    )


def test_a_setting_is_judged_by_its_name(check):
    check(
        asked="""
    npm config get //registry.example.com/:_authToken
    heroku config:get DATABASE_URL -a shop
    terraform -chdir=infra output -json | jq .db_password.value
    terraform show -json | jq .values.root_module
    """,
        passed="""
    terraform output secret_arn
    terraform output -json > outputs.json
    TOKEN=$(terraform output -raw api_token) make
    """,
    )


def test_a_secret_variable_in_a_here_string_or_heredoc(says, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "correct-horse-battery")
    denied = ['cat <<< "$SHOP_TOKEN"', "base64 <<<$SHOP_TOKEN", "cat <<END\ntoken: ${SHOP_TOKEN}\nEND"]
    passed = ["cat <<< '$SHOP_TOKEN'", 'cat <<< "$SHOP_TOKEN" > token.txt', "cat <<END\n\\$SHOP_TOKEN\nEND"]
    passed += ["cat <<'END'\n$SHOP_TOKEN\nEND", "cat <<END | kubectl apply -f -\ntoken: $SHOP_TOKEN\nEND"]
    assert [line for line in denied + passed if says(shell=line).decision == "deny"] == denied


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("mcp__postgres__query", {"sql": "DROP TABLE a"}, "ask"),
        ("mcp__supabase__apply_migration", {"name": "x", "query": "truncate a"}, "ask"),
        ("mcp__neon__run_sql_transaction", {"params": {"sqlStatements": ["select 1", "delete from a"]}}, "ask"),
        ("mcp__postgres__query", {"sql": "select 'DROP TABLE a'"}, None),
        ("mcp__supabase__search_docs", {"query": "drop table a"}, None),
        ("mcp__issues__find", {"query": "delete from cart"}, None),
    ],
)
def test_sql_in_the_arguments_of_an_mcp_tool(says, tool, arguments, decision):
    assert (says(tool_name=tool, tool_input=arguments).decision or None) == decision


def test_every_rule_has_examples_and_a_described_group(project):
    project.config("[packs.safety]")
    groups = {hook.name.split(".")[1] for hook in Project(str(project.root), Deadlines()).hooks}
    assert groups == set(generated.safety_groups())
    rules = [rule for tables in generated.safety_files() for rule in tables.get("rule", ()) if "command" in rule]
    assert [rule["name"] for rule in rules if not (rule.get("matches") and rule.get("ignores"))] == []


def test_no_pattern_is_taken_for_a_chance_match():
    """Without such a word, a line would pass whenever it also had a variable after an option."""
    rules = [rule for tables in generated.safety_files() for rule in tables.get("rule", ())]
    missing = []
    for rule in rules:
        if not rule.get("judge", "").endswith((":takes_effect", ":reaches_kept_data")):
            continue
        patterns = [rule["command"]] if isinstance(rule["command"], str) else rule["command"]
        for pattern in patterns:
            words = [word.split("|") for word in pattern.split()]
            if not any(all(re.search(operations.DESTRUCTIVE_WORDS, each) for each in word) for word in words):
                missing.append(pattern)
    assert missing == []


def test_an_ordinary_call_loads_no_parser_and_no_judge(project):
    project.config("[packs.safety]")
    program = (
        "import sys; from hookline.testing import event, fire\n"
        "fire(event(shell='npm test && docker ps && kubectl get pods')); print(*sys.modules)"
    )
    for _ in range(2):  # the first call fills the caches
        loaded = subprocess.run([sys.executable, "-c", program], cwd=project.root, capture_output=True, text=True)
    assert "hookline.packs.safety" in loaded.stdout.split()
    slow = {"tomllib", "msgspec", "sqlparse", "yaml", "hookline.packs.safety.operations"}
    assert slow.intersection(loaded.stdout.split()) == set()


def test_a_group_or_one_rule_can_be_changed(project):
    project.config("""
        disabled = ["safety.terraform", "safety.kubernetes.outage"]
        [packs.safety]
        [hook."safety.packages"]
        host = "gemini"
    """)
    assert project.shell("terraform destroy; kubectl drain a; npm unpublish a").silent
    assert project.shell("kubectl delete ns shop").decision == "ask"
    rows = [line.split(None, 4)[1:] for line in project.hookline("list").stdout.splitlines()]
    assert ["safety.terraform", "pack", "off", "rules: destroy, auto-approve, state"] in rows
    assert ["safety.kubernetes", "pack", "mixed", "rules: delete, outage (off), uninstall, cluster"] in rows
    assert "safety.terraform.destroy" in project.hookline("list", "--all").stdout


def test_the_git_hooks_with_short_names_are_in_the_git_group(project):
    project.config('disabled = ["safety.git"]\n[packs.safety]')
    assert project.shell("git push -f; git reset --hard; git clean -f src; git restore src; git stash drop").silent
    assert "all of safety.git is disabled" in project.hookline("enable", "safety.force-push", code=1).stderr
    project.config('disabled = ["safety.force-push"]\n[packs.safety]')
    assert project.shell("git push -f").silent
    assert project.shell("git reset --hard").decision == "deny"
