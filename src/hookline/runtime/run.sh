# shellcheck shell=sh disable=SC2034,SC3067
# Hookline's launcher, format 2, written by `hookline init`. Do not edit it.
#
# The agents' settings source this file. $1 is the agent, $2 the event, $3 the agent's name for the event,
# and $4 the folder that the agent was started in. It only finds the project and the installed Hookline.

hookline_host=$1 hookline_event=$2 hookline_native=$3 hookline_entry=project

# Denies a tool call, and lets any other event go on with a warning. The message must be fit for a JSON string.
hookline_fail() {
    echo "Hookline $1" >&2
    case $hookline_event/$hookline_host in
        pre-tool/claude | pre-tool/copilot) # Copilot, which runs Claude's entries too, does not show standard error
            printf '{"hookSpecificOutput":{"hookEventName":"%s","permissionDecision":"deny",' "$hookline_native"
            printf '"permissionDecisionReason":"Hookline %s"}}' "$1"
            exit 2 ;;
        pre-tool/*) exit 2 ;;
        */copilot) # Copilot CLI reads only the first key, and VS Code, which runs the same entries, the second
            printf '{"additionalContext":"Tell the user: Hookline %s","systemMessage":"Hookline %s"}' "$1" "$1" ;;
        session-start/* | pre-prompt/* | post-tool/*)
            printf '{"systemMessage":"Hookline %s","hookSpecificOutput":' "$1"
            printf '{"hookEventName":"%s","additionalContext":"Hookline %s"}}' "$hookline_native" "$1" ;;
        *) printf '{"systemMessage":"Hookline %s"}' "$1" ;;
    esac
    exit 0
}

# @FIND_PROJECT@

# Tells an idle worker that a call is on its way, so that it can check the caller in the meantime.
hookline_workers=${HOME-}/.local/state/hookline/projects$PWD/@/$hookline_entry-workers
if [ "${HOOKLINE_WORKER-}" != 0 ] && [ -p "$hookline_workers/bell" ] && [ -O "$hookline_workers" ]; then
    echo "$$" 2>/dev/null 1<>"$hookline_workers/bell"
fi

# @ANSWER_WITH@

# @FIND_ENGINE@
