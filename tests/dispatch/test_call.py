"""Which events of a call reach the journal."""


def test_an_event_that_did_not_happen_is_not_journalled(project):
    project.handlers('hook("on-error")(lambda event: None)')
    project.event("PreCompress", "gemini", trigger="auto")  # Gemini sends this before nearly every request
    project.shell("true", event="post-tool")
    project.event("PostToolUseFailure", tool_name="Bash", tool_input={"command": "false"}, error="Exit code 1")
    records = [(record["event"], record.get("command")) for record in project.journal(3)]
    assert sorted(records) == [("on-error", "false"), ("post-tool", "false"), ("post-tool", "true")]
