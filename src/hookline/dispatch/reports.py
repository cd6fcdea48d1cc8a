"""Tell the user of something that came up after a call was answered, such as a limit that was reached."""

from hookline import hosts
from hookline.base.session_id import clean_session_id
from hookline.dispatch.call import Call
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
    session_ids = (str(payload[key]) for key in host.session_keys if payload.get(key))
    session_id = clean_session_id(next(session_ids, ""))
    name = hosts.load(call.host).events[call.native]
    event = Event(name, host=host.name, project_dir=call.project_dir, session_id=session_id)
    verdict = warn(f"Hookline: {text}")
    record.write([Judgement(event, verdict, [Step("hookline", verdict, 0, text)])])
    memory_name = "user" if call.entry == "user" and not project.runs_all_sources else "session"
    Session(call.project_dir, session_id, memory_name).hold(verdict, "")
