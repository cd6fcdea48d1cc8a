"""The keys that a script's JSON reply may have. A script that was written for any of the agents means what it says.

Each key may stand at the top of the reply or inside `hookSpecificOutput`.
"""

from hookline.model.verdict import Decision

# The keys that hold a decision in a word, each with the keys that may hold its reason.
DECISION_KEYS = {
    "decision": ("reason",),
    "permissionDecision": ("permissionDecisionReason", "reason"),
    "permission": ("agent_message", "agentMessage", "user_message", "userMessage", "reason"),  # Cursor
    "behavior": ("message",),  # at a permission request
}
DECISIONS: dict[str, Decision] = {"block": "deny", "deny": "deny", "ask": "ask", "approve": "allow", "allow": "allow"}
NO_OBJECTION = ("permission", "allow")  # Cursor's hooks say this of every call that they do not deny

BLOCK_KEY = "blockToolExecution"  # SCRAPI: true denies, and the reason is in the context
FOLLOW_UP_KEY = "followup_message"  # Cursor: denies a stop, and is the reason
CONTINUE_KEY = "continue"
STOP_REASON_KEYS = ("stopReason", "user_message", "userMessage", "message", "reason")
CONTEXT_KEYS = ("additionalContext", "additional_context", "context_update")
WARNING_KEYS = ("systemMessage",)
NEW_INPUT_KEYS = ("updatedInput", "updated_input", "modifiedArgs")
NESTED_NEW_INPUT_KEY = "tool_input"  # Gemini. At the top it is only a script that prints its own input
NEW_PROMPT_KEYS = ("updatedPrompt", "modifiedPrompt")
NEW_RESPONSE_KEY = "displayContent"
NEW_OUTPUT_KEYS = ("updatedToolOutput", "updatedMCPToolOutput", "updated_mcp_tool_output")
NEW_RESULT_KEY = "modifiedResult"  # Copilot: an object, whose "textResultForLlm" is the new output
INTERRUPT_KEY = "interrupt"  # beside the denial of a permission request, it ends the run
EXPORT_KEY = "env"  # Cursor, at session start

# An object with one of these is a reply. The others are too common in ordinary JSON to show that.
TELLING_KEYS = {
    *DECISION_KEYS,
    *CONTEXT_KEYS,
    *WARNING_KEYS,
    *NEW_INPUT_KEYS,
    *NEW_PROMPT_KEYS,
    NEW_RESPONSE_KEY,
    *NEW_OUTPUT_KEYS,
    NEW_RESULT_KEY,
    BLOCK_KEY,
    FOLLOW_UP_KEY,
    CONTINUE_KEY,
    "hookSpecificOutput",
    "permissionDecisionReason",
    "stopReason",
    "suppressOutput",
}
KNOWN_KEYS = {
    *TELLING_KEYS,
    *STOP_REASON_KEYS,
    *(key for keys in DECISION_KEYS.values() for key in keys),
    INTERRUPT_KEY,
    "hookEventName",
}
