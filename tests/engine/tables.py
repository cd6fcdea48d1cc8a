"""Checks many shell lines at once."""

from hookline.testing import event, fire


def check_table(project, table, tool="Bash"):
    """Each line of the table is a decision and a shell line."""
    wrong = []
    for row in table.strip().splitlines():
        expected, line = row.split(maxsplit=1)
        verdict = fire(event(tool_name=tool, tool_input={"command": line}, project_dir=project.root))
        if (verdict.decision or "pass") != expected or "could not" in verdict.reason:
            wrong.append(f"{row.strip()[:200]} -> {verdict.decision} {verdict.reason[:200]}")
    assert not wrong, "\n".join(wrong)
