"""`hookline log --otlp`, against a stand-in for a collector on the loopback interface."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service

from hookline.journal import store


@pytest.fixture
def collector():
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            request = service.ExportLogsServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            server.records = list(request.resource_logs[0].scope_logs[0].log_records)
            server.requests.append([record.body.string_value for record in server.records])
            server.seen = (self.path, self.headers["x-team"], str(request.resource_logs[0].resource))
            self.send_response(server.status)
            self.send_header("Content-Type", server.content_type)
            self.end_headers()
            self.wfile.write(server.reply)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.status, server.reply, server.content_type, server.requests = 200, b"", "application/x-protobuf", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def send(project, collector):
    env = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
        "OTEL_EXPORTER_OTLP_HEADERS": "x-team=a",
    }
    project.config('[[rule]]\nname = "r"\ncommand = "npm publish"\ndeny = "CI publishes."\n')
    project.shell("ls")
    project.shell("npm publish")
    project.journal(2)
    return lambda *arguments, code=0: project.hookline("log", "--otlp", *arguments, env=env, code=code)


def partial_success(rejected, message):
    result = {"rejected_log_records": rejected, "error_message": message}
    return service.ExportLogsServiceResponse(partial_success=result).SerializeToString()


def test_it_resumes_where_it_left_off(project, collector, send):
    assert send().stdout == "Sent 2 records.\n"
    assert (collector.seen[:2], '"hookline"' in collector.seen[2]) == (("/v1/logs", "a"), True)
    attributes = {each.key: each.value.string_value for each in collector.records[1].attributes}
    assert attributes["hookline.outcome"] == "blocked"
    project.shell("pwd")
    project.journal(3)
    assert [send().stdout, send().stdout] == ["Sent 1 records.\n", "Sent 0 records.\n"]
    assert collector.requests == [["pre-tool pass ls", "pre-tool deny npm publish"], ["pre-tool pass pwd"]]


@pytest.mark.parametrize(
    ("status", "content_type", "reply", "message"),
    [
        (200, "application/x-protobuf", partial_success(2, "over quota"), "rejected all 2 records: over quota"),
        (200, "application/json", b'{"partialSuccess": {"rejectedLogRecords": "2"}}', "rejected all 2 records"),
        (200, "text/html", b"<html>Please sign in</html>", "not OTLP"),
        (302, "text/html", b"", "HTTP status 302"),
        (400, "text/plain", b"", "HTTP status 400"),
    ],
    ids=["rejected", "rejected in JSON", "a web page", "a redirect", "a bad request"],
)
def test_what_was_not_taken_stops_the_run_and_is_kept_for_the_next(
    collector, send, status, content_type, reply, message
):
    collector.status, collector.content_type, collector.reply = status, content_type, reply
    assert message in send("--follow", code=1).stderr
    assert len(collector.requests) == 1
    collector.status, collector.reply = 200, b""
    assert send().stdout == "Sent 2 records.\n"


def test_a_partly_rejected_batch_is_reported_and_is_sent_again_only_on_request(collector, send):
    collector.reply = partial_success(1, "too long")
    done = send(code=1)
    assert (done.stdout, "rejected 1 of 2 records: too long" in done.stderr) == ("Sent 1 records.\n", True)
    collector.reply = partial_success(0, "slow down")
    assert send().stdout == "Sent 0 records.\n"
    again = send("--since", done.stderr.partition("--since ")[2].partition("`")[0])
    assert (again.stdout, "slow down" in again.stderr) == ("Sent 2 records.\n", True)


def test_events_that_were_removed_before_they_were_sent_are_reported(project, send):
    send()
    (project.worker_folder.with_name("journal") / store.CURRENT).unlink()
    assert "may not have been sent" in send(code=1).stderr
    assert send().stderr == ""


def test_an_old_record_is_masked_again_and_invalid_unicode_holds_nothing_up(project, collector, send):
    old = project.journal(2)[0] | {"command": "echo swordfish | vercel env add A \udcff"}
    store.append(str(project.root), [old])
    assert send().stdout == "Sent 3 records.\n"
    assert "swordfish" not in str(collector.records) + project.hookline("report", "--output", "-").stdout
