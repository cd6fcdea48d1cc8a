"""Events that follow from what the hooks have decided, and that no agent sends."""

from hookline.engine.chain import Engine, Judgement
from hookline.engine.index import Index
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, deny
from hookline.policy.project import Project


def after(event: Event, decided: Verdict, project: Project, engine: Engine) -> Judgement | None:
    """`turn-end` when a stop goes through, and `on-deny` when a call or a prompt is blocked."""
    if event.name == "post-response" and decided.decision != "deny":
        follow_up = event.replace(name="turn-end")
    elif event.event_type.denial == "blocks" and decided.decision == "deny":
        follow_up = event.replace(name="on-deny", source=event.name, message=decided.reason)
    else:
        return None
    return engine.judge(follow_up, project.index[follow_up.name])


def guard_rewritten_request(request: Judgement, project: Project, engine: Engine) -> Verdict:
    """A call that is changed at its permission request is past `pre-tool`, and those hooks have not seen it."""
    call = request.event.replace(name="pre-tool", tool_input=request.verdict.input)
    guards = Index([hook for hook in project.index["pre-tool"].hooks if not hook.imported_as])
    said = engine.judge(call, guards).verdict
    if said.decision not in ("deny", "ask"):
        return SILENCE
    return deny(f"A hook changed this call, and the new call may not run. {said.reason}")._replace(by=said.by)
