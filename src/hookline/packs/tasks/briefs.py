"""The instructions that come with a sub-agent's context, as Trellis's sub-agents expect."""

from __future__ import annotations

import os

from hookline.packs.tasks import files
from hookline.packs.tasks.workspace import TRELLIS_FOLDER, Workspace

_DO_IT_YOURSELF = "Do this job yourself: instructions to start or wait for sub-agents are for the main agent."
_IMPLEMENT = (
    "Your job is to implement this task. Read its requirements, design, plan and specs, and then write code that "
    "follows them. Review your work against the specs. Do not run `git commit`. End with a list of the files that you "
    f"changed or created. {_DO_IT_YOURSELF}"
)
_CHECK = (
    "Your job is to check this task's changes, which `git diff` shows. Go through every item of the specs, and "
    "consider what else each change affects, in other layers too. Fix the problems that you find, as well as "
    f"reporting them. Then run the project's lint and type checks. {_DO_IT_YOURSELF}"
)
_FINISH = (
    "Your job is the final check before a pull request. List the changed files with `git diff --name-only`. Confirm "
    "each acceptance criterion in prd.md, and what the design and the plan require. If the changes bring a new "
    "pattern, contract or convention, update the specs: read the spec first, add what it lacks, and keep its index.md "
    "current. For a change to infrastructure or across layers, use the template in the update-spec guide. Trivial "
    "changes need no spec update. Run the lint and type checks, and say whether the work is ready. Report serious "
    f"problems in the code clearly, but edit only specs. {_DO_IT_YOURSELF}"
)
_RESEARCH = (
    "Your job is research: find information and explain it. Describe what exists, where it is and how it works. Unless "
    "you are asked to, do not criticise, do not propose changes, and change no file other than your notes in a task's "
    "research/ folder. Search the code, the specs and the web as needed, several searches at a time. Report the paths "
    "that you found, the patterns in the code, the related specs and your outside sources."
)


def for_role(workspace: Workspace, role: str, prompt: str = "", is_custom_type: bool = False) -> str:
    """A project's own types of sub-agent have their own instructions, which a brief might contradict."""
    if role == "research":
        return _research(workspace)
    if role == "check" and "[finish]" in prompt.lower():
        return _FINISH
    if workspace.name != TRELLIS_FOLDER or is_custom_type:
        return ""
    return {"implement": _IMPLEMENT, "check": _CHECK}.get(role, "")


def _research(workspace: Workspace) -> str:
    """This is the same with or without a task."""
    lines = [_RESEARCH, "", f"The specs are the Markdown files under {workspace.name}/spec/:"]
    for name in files.list_folder(workspace.path("spec")).folders:
        layers = files.list_folder(workspace.path("spec", name)).folders
        line = f"- {name}/"
        if layers:
            line += f" ({', '.join(layers)})"
        lines.append(line)
    if os.path.exists(workspace.path("scripts", "get_context.py")):
        lines.append(f"`python3 {workspace.name}/scripts/get_context.py --mode packages` describes the packages.")
    return "\n".join(lines)
