"""Less usual ways to lose data or show a secret, beside lines that look like them. All are only read, never run."""

import pytest

from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.policy.project import Project
from hookline.testing import event


@pytest.fixture
def check(project, monkeypatch):
    """Assert that exactly this hook stops each line of `stopped`, and that no hook stops a line of `passed`."""
    project.config("[packs.safety]")
    for name in "KUBECONFIG", "AWS_PROFILE", "AWS_ENDPOINT_URL":
        monkeypatch.delenv(name, raising=False)
    loaded = Project(str(project.root), Deadlines())

    def hooks_that_stop(line):
        return list(loaded.judge(event(shell=line, project_dir=project.root), Engine(Deadlines())).verdict.by)

    def lines(text):
        return [line.strip() for line in text.strip().splitlines()]

    def check(hook, stopped, passed=""):
        expected = {line: [f"safety.{hook}"] for line in lines(stopped)} | {line: [] for line in lines(passed)}
        assert {line: hooks_that_stop(line) for line in expected} == expected

    return check


def test_sql_that_replaces_a_table(check):
    stopped = """
    snowsql -q 'CREATE OR REPLACE TRANSIENT TABLE orders (id int)'
    snow sql -q 'create or replace database shop'
    mariadb shop_test -e 'create or replace table shop.orders (id int)'
    spark-sql -e 'INSERT OVERWRITE TABLE sales SELECT 1'
    """
    passed = """
    psql -c 'create or replace view v as select 1'
    snowsql -q 'create or replace temporary table t (a int)'
    snowsql -q 'create table t (a int); insert overwrite into t values (1)'
    duckdb -c 'create or replace table t as select 1'
    """
    check("sql.statements", stopped, passed)


def test_a_one_liner_that_empties_a_table(check):
    stopped = """
    node -e "client.query('TRUNCATE users')"
    python manage.py shell -c 'User.objects.all().delete()'
    python3 -c 'import redis; redis.Redis().flushall()'
    php artisan tinker --execute='User::truncate()'
    """
    passed = """
    python3 -c "sqlite3.connect(':memory:').execute('drop table t')"
    python3 -c "create_engine('postgresql://localhost/shop_test').execute('drop table t')"
    python3 -c "db.execute('DELETE FROM users WHERE id = ?', (1,))"
    python3 -c "db.execute('DELETE FROM users ' + condition)"
    python3 -c "text.replace('a', 'Base.metadata.drop_all()')"
    node -e "child_process.exec('truncate -s0 out.log')"
    RAILS_ENV=test bin/rails runner 'User.delete_all'
    """
    check("sql.in-code", stopped, passed)


def test_the_usual_short_aliases(check):
    check("kubernetes.delete", "k -n shop delete pvc --all", "k get pods\nk --context kind-dev delete ns shop")
    check("terraform.destroy", "tf -chdir=infra destroy", "tf plan -destroy")


def test_a_dry_run_of_rsync_changes_no_file(check):
    check(
        "machine.system-files", "rsync -a passwd /etc/passwd", "rsync -an passwd /etc/passwd\nrsync -an --delete a/ ~/"
    )


def test_stored_secrets_of_clouds_and_frameworks(check):
    stopped = """
    az functionapp keys list -g shop -n api
    az servicebus namespace authorization-rule keys list -g shop
    gcloud redis instances get-auth-string cache
    bin/rails credentials:show
    gpg -d secrets.gpg
    """
    passed = """
    az keyvault secret list --vault-name shop
    az containerapp secret list -n api
    gpg -d notes.gpg
    gpg -o out -d secrets.gpg
    """
    check("secrets.store", stopped, passed)


def test_messages_can_be_lost_without_deleting_their_topic(check):
    stopped = """
    kafka-configs.sh --alter --topic orders --add-config retention.ms=1
    kafka-streams-application-reset.sh --application-id shop
    az storage message clear -q mail
    """
    passed = """
    kafka-configs.sh --describe --topic orders
    kafka-streams-application-reset.sh --application-id shop --dry-run
    """
    check("datastores.queues", stopped, passed)


def test_making_data_public(check):
    stopped = "aws s3api put-bucket-acl --bucket a --acl public-read\ngsutil iam ch allUsers:objectViewer gs://a"
    check("cloud.safeguards", stopped, "aws s3api put-bucket-acl --bucket a --acl private")
    check("code-hosts.visibility", "gh api -X PATCH repos/a/b -F private=false", "gh api repos/a/b -F private=true")


def test_deleting_what_another_program_lists(check):
    stopped = """
    fd -e pdf . ~/Documents -x rm
    fdfind -S +1m --search-path /srv/data --exec-batch rm -f
    fd report ~/Documents | xargs rm
    ls -d ~/work/* | xargs rm -rf
    find ~/Documents -type f -exec truncate -s0 {} +
    """
    passed = """
    fd -e orig -x rm
    fd -e pyc . ~/work -x rm
    fd -H -td node_modules ~/work -x rm -rf
    fd . /tmp/out -X rm
    fd . ~/Documents -x wc -l
    ls -d build/* | xargs rm -rf
    """
    check("files.delete-outside", stopped, passed)
    check("recursive-delete", "fd -tf -x rm\nfd -H . -X rm -rf", "fd -tl -x rm\nfd . build -x rm")


def test_printing_every_variable_in_other_languages(check, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "made-up-value-123")
    stopped = """
    ruby -e 'puts ENV.to_h'
    perl -e 'print "$_=$ENV{$_}" for keys %ENV'
    jq -n env
    """
    passed = """
    ruby -e 'puts ENV.keys'
    jq -n env.HOME
    jq .env settings.json
    """
    check("secrets.environment", stopped, passed)
