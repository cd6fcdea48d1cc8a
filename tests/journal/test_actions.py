"""What a person does to the hooks is in the journal."""

ASK = '[[rule]]\nname = "make"\ncommand = "make"\nask = true\n'


def test_each_off_disable_and_approval_is_recorded(project):
    project.config(ASK)
    project.shell("make", "codex")
    approval = project.journal(1)[0]["approval"]
    commands = [f"approve {approval}", "disable make", "enable make", "disable --local make", "off", "on"]
    for command in commands:
        project.hookline(*command.split(), env={"LOGNAME": "someone"})
    project.hookline("disable", "no-such-hook", code=1)

    records = project.journal(len(commands), "--outcome", "manual")
    assert [record["command"] for record in records] == [f"hookline {command}" for command in commands]
    assert {record["session"] for record in records} == {"someone"}
    assert "hookline off" in project.hookline("log", "--event", "off").stdout
    project.hookline("report", "--output", project.base / "report.html")
    assert "hookline disable --local make" in project.read("../report.html")
