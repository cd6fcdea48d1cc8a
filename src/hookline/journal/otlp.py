"""Send the journal to an OpenTelemetry collector, as log records. Nothing else in Hookline uses the network."""

import json
import os
from collections.abc import Callable
from itertools import islice
from typing import Any

import requests
from google.protobuf import json_format, message  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.store import Store, project_state
from hookline.base.version import __version__
from hookline.journal import store
from hookline.journal.outcome import STOPPED_OR_ASKED, outcome_of
from hookline.journal.query import Query, clock, masked_again, subject
from hookline.journal.store import Record

BATCH_SIZE = 500
_RETRYABLE_STATUSES = (429, 502, 503, 504)  # the OTLP specification allows a retry after these only
_NOTHING_LOST = "The next run sends them again."


class CollectorUnavailableError(HooklineError):
    """The collector is down or busy, so it is right to try again."""


class Shipper:
    """A batch counts as sent only when the collector has accepted it, so nothing is lost while that is down.

    `warn` is told of records that did not arrive and will not be sent again, and of the collector's own warnings.
    """

    def __init__(self, project_dir: str, warn: Callable[[str], None]) -> None:
        _check_protocol()
        self.has_lost_records = False
        self._project_dir = project_dir
        self._warn = warn
        # The SDK's own processors do not say whether an export worked. So records are collected, and exported here.
        self._collected = InMemoryLogRecordExporter()
        provider = LoggerProvider(_resource(project_dir))
        provider.add_log_record_processor(SimpleLogRecordProcessor(self._collected))
        self._logger = provider.get_logger("hookline", __version__)
        # The exporter does not read the collector's reply, and takes a redirect for success. So the reply is read here.
        self._response: requests.Response | None = None
        session = requests.Session()
        session.hooks["response"].append(self._keep_response)
        self._exporter = OTLPLogExporter(session=session)

    def ship(self, since: float | None = None) -> int:
        """Send the records that have not been sent yet, or all from `since`. Returns how many were accepted."""
        cursor_store = project_state(self._project_dir, "otlp")
        state_folder = paths.make(paths.project(self._project_dir))
        count = 0
        with system.locked(os.path.join(state_folder, "shipping.lock")):
            cursor = {} if since else cursor_store.read()
            if store.has_lost_place(self._project_dir, cursor):
                self._lose("old events were removed from the journal, and some of them may not have been sent.")
                cursor.clear()
                _save(cursor, cursor_store)
            records = iter(Query(since=since).among(store.read(self._project_dir, cursor)))
            while batch := list(islice(records, BATCH_SIZE)):
                count += self._send(batch)
                _save(cursor, cursor_store)
            _save(cursor, cursor_store)  # `since` may have skipped every record
        return count

    def _send(self, batch: list[Record]) -> int:
        """Returns how many of the records the collector accepted."""
        self._export(batch)
        result = _read_reply(self._response).partial_success
        rejected = result.rejected_log_records
        why = result.error_message or "It gave no reason."
        if rejected >= len(batch):
            raise HooklineError(
                f"the collector rejected all {len(batch)} records: {why}\n{_NOTHING_LOST} "
                "To skip them, add --since with a later time."
            )
        if rejected:  # the reply does not say which ones, and the specification forbids a retry
            start = clock(batch[0], "%Y-%m-%dT%H:%M:%S")
            self._lose(
                f"the collector rejected {rejected} of {len(batch)} records: {why}\nThey are still in the journal. "
                f"To send them again, with those that it accepted, run `hookline log --otlp --since {start}`."
            )
        elif result.error_message:
            self._warn(f"the collector accepted the records, and said: {why}")
        return len(batch) - int(rejected)

    def _lose(self, explanation: str) -> None:
        self.has_lost_records = True
        self._warn(explanation)

    def _keep_response(self, response: requests.Response, **_: Any) -> None:
        self._response = response

    def _export(self, batch: list[Record]) -> None:
        self._collected.clear()
        for record in map(masked_again, batch):
            severity = _severity(record)
            self._logger.emit(
                timestamp=round(record["time"] * 1000) * 10**6,  # in nanoseconds
                severity_number=severity,
                severity_text=severity.name,
                event_name=f"hookline.{record['event']}",
                body=_encodable(f"{record['event']} {record['verdict']} {subject(record)}".strip()),
                attributes=_attributes(record),
            )
        logs = self._collected.get_finished_logs()
        if not logs:
            raise HooklineError("the OpenTelemetry SDK is turned off. Unset OTEL_SDK_DISABLED.")
        self._response = None
        self._exporter.export(logs)


def _save(cursor: store.Cursor, cursor_store: Store) -> None:
    with cursor_store.edit() as saved:
        saved.clear()
        saved.update(cursor)


def _read_reply(response: requests.Response | None) -> ExportLogsServiceResponse:
    """Raises unless a collector has answered with success or partial success."""
    advice = f"Check the OTEL_ variables. {_NOTHING_LOST}"
    if response is None:
        raise CollectorUnavailableError(f"the collector did not take the records: it did not answer. {advice}")
    refusal = f"the collector did not take the records: it answered with HTTP status {response.status_code}. {advice}"
    if response.status_code in _RETRYABLE_STATUSES:
        raise CollectorUnavailableError(refusal)
    if not 200 <= response.status_code < 300:
        raise HooklineError(refusal)
    reply = ExportLogsServiceResponse()
    try:
        if response.content and "json" in response.headers.get("Content-Type", ""):
            json_format.Parse(response.text, reply, ignore_unknown_fields=True)
        else:
            reply.ParseFromString(response.content)
    except (message.DecodeError, json_format.ParseError):
        raise HooklineError(f"the reply is not OTLP, so the records may not have arrived. {advice}") from None
    return reply


def _check_protocol() -> None:
    protocol = os.environ.get("OTEL_EXPORTER_OTLP_LOGS_PROTOCOL") or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
    if protocol and protocol != "http/protobuf":
        raise HooklineError(f"OTLP over {protocol} is not supported. Use http/protobuf, usually on port 4318.")


def _resource(project_dir: str) -> Resource:
    """The service is called "hookline", unless the user's OTEL_ variables name it."""
    resource = Resource.create({"hookline.project": os.path.basename(project_dir)})
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        return resource.merge(Resource({"service.name": "hookline"}))
    return resource


def _severity(record: Record) -> SeverityNumber:
    if any("error" in hook for hook in record.get("hooks", ())):
        return SeverityNumber.ERROR
    if outcome_of(record) in STOPPED_OR_ASKED:
        return SeverityNumber.WARN
    return SeverityNumber.INFO


def _attributes(record: Record) -> dict[str, Any]:
    attributes: dict[str, Any] = {"log.record.uid": record["id"], "hookline.outcome": outcome_of(record)}
    for key, value in record.items():
        if key in ("hooks", "arguments"):  # as text, since not every collector takes nested values
            attributes[f"hookline.{key}"] = json.dumps(value)
        elif isinstance(value, list):
            attributes[f"hookline.{key}"] = [_encodable(item) for item in value]
        elif isinstance(value, str):
            attributes[f"hookline.{key}"] = _encodable(value)
        else:
            attributes[f"hookline.{key}"] = value
    return attributes


def _encodable(text: str) -> str:
    """Protobuf refuses text that is not valid Unicode, and one such record would hold up all the later ones."""
    return text.encode(errors="backslashreplace").decode()
