"""`cxas.drift`: a push must not overwrite a change that somebody made on the platform."""

from __future__ import annotations

from hookline import Event, Verdict
from hookline.packs.cxas import Options
from hookline.packs.cxas.push import Push, check_each_push
from hookline.packs.deploy.guards import check_drift


def check(event: Event, options: Options) -> list[Verdict | None]:
    return check_each_push(event, options, _check_push)


def _check_push(push: Push) -> Verdict | None:
    denial = push.deny_if_changed_first()
    if denial is not None:
        return denial
    site = push.site()
    if not site or not push.resource:
        return None
    push.runner.require_trusted()
    return check_drift(site)
