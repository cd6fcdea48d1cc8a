"""What a pack needs to save a project's files at a prompt, and to report what it could not save."""

from contextlib import suppress
from zlib import crc32

from hookline.base.errors import HooklineError
from hookline.checkpoints.limits import Limits
from hookline.checkpoints.turns import Turn
from hookline.hooks.state import session_state
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict, warn

_LONGEST_PROMPT = 3000  # more than a list shows, so that a secret at the end of that is still recognised


def save_at_prompt(event: Event, limits: Limits) -> None:
    """Have all uncommitted work saved while the model thinks. The first call that could change files waits for it."""
    before = f"the prompt: {event.prompt[:_LONGEST_PROMPT]}"
    Turn(event.project_dir, event.session_id).begin(event.work_dir, before, limits)


def save_at_start(event: Event, limits: Limits) -> None:
    """The same at a session's start, since some agents report no prompt. A prompt that follows takes its place."""
    turn = Turn(event.project_dir, event.session_id)
    # After a compaction the session starts again in the middle of a turn, whose checkpoint must stay.
    if turn.is_checkpoint_due() or (turn.has_checkpoint() and event.source != "resume"):
        return
    turn.begin(event.work_dir, "the session's first tool call", limits)


def warn_once(event: Event, text: str) -> Verdict:
    """Tell the user something, unless this session has told them already."""
    key = str(crc32(text.encode(errors="replace")))
    with suppress(OSError, HooklineError), session_state(event, "hookline/warned").edit() as warned:
        if key in warned:
            return SILENCE
        warned[key] = True
    return warn(text)
