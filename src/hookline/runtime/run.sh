# shellcheck shell=sh
# Hookline's launcher, written by `hookline init`. Do not edit it.
#
# Each agent's settings source this file, with the agent, the event, the agent's
# name for the event, and the reply that means no objection as $1 to $4. It only finds Hookline.

hookline_event=$2 hookline_native=$3 hookline_entry=project

# Deny a tool call, and let anything else go on aloud. The message must be fit for a JSON string.
hookline_fail() {
    echo "Hookline $1" >&2
    case $hookline_event in
        pre-tool) exit 2 ;;
        session-start | pre-prompt | post-tool)
            printf '{"systemMessage":"Hookline %s","hookSpecificOutput":' "$1"
            printf '{"hookEventName":"%s","additionalContext":"Hookline %s"}}' "$hookline_native" "$1" ;;
        *) printf '{"systemMessage":"Hookline %s"}' "$1" ;;
    esac
    exit 0
}

# Each run of `hookline` leaves this note of where it is. It returns only if that installation is gone.
hookline_note=${HOME-}/.local/state/hookline/launch.sh
# shellcheck disable=SC1090,SC3067
[ -O "$hookline_note" ] && . "$hookline_note"

hookline_way_out="To work without hooks, start the agent with HOOKLINE=0 set."
for hookline_program in "$(command -v hookline)" "${HOME-}/.local/bin/hookline"; do
    if [ -x "$hookline_program" ]; then
        "$hookline_program" dispatch "$1" "$3" "$hookline_entry" && exit 0
        hookline_fail "could not run, so no hook has. Reinstall it. $hookline_way_out"
    fi
done
hookline_fail "is not installed, so no hook can run. Install it and run 'hookline list' once. $hookline_way_out"
