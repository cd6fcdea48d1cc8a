"""Ship the journal to an OpenTelemetry collector, as log records. Nothing else in Hookline uses the network."""

from __future__ import annotations

import json
import os
from itertools import islice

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
from hookline.journal.query import subject
from hookline.journal.store import Record

BATCH = 500


class Shipper:
    """A batch counts as shipped only once the collector has taken it, so nothing is lost while that is down."""

    def __init__(self, project_dir: str) -> None:
        protocol = os.environ.get("OTEL_EXPORTER_OTLP_LOGS_PROTOCOL") or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
        if protocol not in (None, "", "http/protobuf"):
            raise HooklineError(f"OTLP over {protocol} is not supported. Use http/protobuf, usually on port 4318.")
        self.project_dir = project_dir
        resource = Resource.create({"hookline.project": os.path.basename(project_dir)})
        if str(resource.attributes["service.name"]).startswith("unknown_service"):
            resource = resource.merge(Resource({"service.name": "hookline"}))
        self.made = InMemoryLogRecordExporter()
        provider = LoggerProvider(resource)
        provider.add_log_record_processor(SimpleLogRecordProcessor(self.made))
        self.logger = provider.get_logger("hookline", __version__)
        self.exporter = OTLPLogExporter()

    def ship(self) -> int:
        """Send what has not been sent yet, and return how many records that was."""
        kept, count = project_state(self.project_dir, "otlp"), 0
        with system.locked(f"{paths.make(paths.project(self.project_dir))}/shipping.lock"):
            cursor = kept.read()
            records = store.read(self.project_dir, cursor)
            while batch := list(islice(records, BATCH)):
                self._send(batch)
                count += len(batch)
                with kept.edit() as saved:
                    saved.clear()
                    saved.update(cursor)
        return count

    def _send(self, batch: list[Record]) -> None:
        self.made.clear()
        for record in batch:
            failed = any("error" in step for step in record.get("hooks", ()))
            severity = "ERROR" if failed else "WARN" if record["verdict"] in ("deny", "ask") else "INFO"
            own = {key: json.dumps(value) if key == "hooks" else value for key, value in record.items()}
            self.logger.emit(
                timestamp=round(record["time"] * 1000) * 10**6,
                severity_number=SeverityNumber[severity],
                severity_text=severity,
                event_name=f"hookline.{record['event']}",
                body=f"{record['event']} {record['verdict']} {subject(record)}".strip(),
                attributes={"log.record.uid": record["id"], **{f"hookline.{key}": value for key, value in own.items()}},
            )
        made = self.made.get_finished_logs()
        if not made or self.exporter.export(made) != LogRecordExportResult.SUCCESS:
            raise HooklineError(
                "the collector did not take the records. Check the OTEL_ variables; the next run sends them again."
            )
