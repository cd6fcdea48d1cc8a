"""Tell the user of something that came up after a call was answered, such as a limit that was reached."""

from hookline import hosts
from hookline.dispatch.call import Call, memory_name_for, session_id_of
from hookline.dispatch.session import Session
from hookline.engine.calls import Step
from hookline.engine.chain import Judgement
from hookline.journal import record
from hookline.model.event import Event
from hookline.model.verdict import warn
from hookline.policy.project import Project


def report(call: Call, project: Project, text: str) -> None:
    """Write `text` to the journal, and keep it as a warning for a later event of the call's session."""
    payload = call.payload()
    host = hosts.caller(hosts.load(call.host), payload)
    session_id = session_id_of(host, payload)
    name = hosts.load(call.host).event_for(call.native) or "pre-tool"
    event = Event(name, host=host.name, project_dir=call.project_dir, session_id=session_id)
    verdict = warn(f"Hookline: {text}")
    record.write([Judgement(event, verdict, [Step("hookline", verdict, 0, text)])])
    Session(call.project_dir, session_id, memory_name_for(call, project)).hold(verdict, "")
