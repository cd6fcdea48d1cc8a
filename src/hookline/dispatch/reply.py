"""What the launcher gives back to the agent."""

import json

from hookline.hosts.base import Host, Incoming, Json, joined
from hookline.model.event import Event
from hookline.model.verdict import Verdict


class Reply:
    """`text` goes to standard output. If there is a `denial`, it goes to standard error and the exit status is 2.

    A denial is given both ways because an agent cannot read the JSON if anything else is printed before it, such as a
    greeting from a shell's start-up file. It would then run the tool.
    """

    __slots__ = ("denial", "text")

    def __init__(self, text: str, denial: str = "") -> None:
        self.text = text
        self.denial = denial


def encode(host: Host, incoming: Incoming, event: Event, verdict: Verdict) -> Reply:
    fields = host.encode(incoming, event, verdict)
    if verdict.native:
        fields = _with_native_keys(fields, verdict, incoming)
    if not fields:
        return Reply(host.silence)
    text = _valid_unicode(json.dumps(fields, ensure_ascii=False, separators=(",", ":")))
    if verdict.decision != "deny" or event.name not in host.denies_by_status:
        return Reply(text)
    denial = verdict.reason
    if not host.reads_json_of_denial:  # then standard error has to carry all of it
        denial = joined(dict.fromkeys([verdict.reason, *verdict.context, *verdict.warnings]))
    return Reply(text, _valid_unicode(denial).replace("\0", ""))


def _with_native_keys(fields: Json, verdict: Verdict, incoming: Incoming) -> Json:
    """An imported hook's keys for its own agent. Hookline's reply wins wherever the two differ."""
    from hookline.hosts.hook_formats import with_own_keys  # only a project with imported hooks needs it

    return with_own_keys(fields, verdict.native or {}, incoming)


def _valid_unicode(text: str) -> str:
    """A file name that is not UTF-8 gives half of a surrogate pair. An agent would ignore a reply with one."""
    return text.encode(errors="replace").decode()
