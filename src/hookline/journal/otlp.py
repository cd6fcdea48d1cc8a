"""Send the journal to an OpenTelemetry collector, as log records. Nothing else in Hookline uses the network."""

import json
import os
from itertools import islice
from typing import Any

from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, LogRecordExportResult, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource

from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.store import project_state
from hookline.base.version import __version__
from hookline.journal import store
from hookline.journal.query import BLOCKING_VERDICTS, subject
from hookline.journal.store import Record

BATCH_SIZE = 500


class Shipper:
    """A batch counts as sent only when the collector has accepted it, so nothing is lost while that is down."""

    def __init__(self, project_dir: str) -> None:
        _check_protocol()
        self._project_dir = project_dir
        # The SDK's own processors do not say whether an export worked. So records are collected, and exported here.
        self._collected = InMemoryLogRecordExporter()
        provider = LoggerProvider(_resource(project_dir))
        provider.add_log_record_processor(SimpleLogRecordProcessor(self._collected))
        self._logger = provider.get_logger("hookline", __version__)
        self._exporter = OTLPLogExporter()

    def ship(self) -> int:
        """Send the records that have not been sent yet, and return how many there were."""
        cursor_store = project_state(self._project_dir, "otlp")
        state_folder = paths.make(paths.project(self._project_dir))
        count = 0
        with system.locked(os.path.join(state_folder, "shipping.lock")):
            cursor = cursor_store.read()
            records = store.read(self._project_dir, cursor)
            while batch := list(islice(records, BATCH_SIZE)):
                self._send(batch)
                count += len(batch)
                with cursor_store.edit() as saved:
                    saved.clear()
                    saved.update(cursor)
        return count

    def _send(self, batch: list[Record]) -> None:
        self._collected.clear()
        for record in batch:
            severity = _severity(record)
            self._logger.emit(
                timestamp=round(record["time"] * 1000) * 10**6,  # in nanoseconds
                severity_number=severity,
                severity_text=severity.name,
                event_name=f"hookline.{record['event']}",
                body=f"{record['event']} {record['verdict']} {subject(record)}".strip(),
                attributes=_attributes(record),
            )
        logs = self._collected.get_finished_logs()
        if not logs or self._exporter.export(logs) != LogRecordExportResult.SUCCESS:
            raise HooklineError(
                "the collector did not take the records. Check the OTEL_ variables. The next run sends them again."
            )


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
    if record["verdict"] in BLOCKING_VERDICTS:
        return SeverityNumber.WARN
    return SeverityNumber.INFO


def _attributes(record: Record) -> dict[str, Any]:
    attributes: dict[str, Any] = {"log.record.uid": record["id"]}
    for key, value in record.items():
        attributes[f"hookline.{key}"] = value
    if "hooks" in record:  # as text, since not every collector takes nested values
        attributes["hookline.hooks"] = json.dumps(record["hooks"])
    return attributes
