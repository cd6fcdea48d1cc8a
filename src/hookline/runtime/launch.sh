# shellcheck shell=sh disable=SC1090,SC2154,SC2094,SC3067
# Hands a call to a free worker, or else to a new Python process. It only moves bytes.
#
# The launcher (run.sh and find_engine.sh) sources this file from the installation that the project keeps to. Launchers
# are stored in users' repositories, so this file can rely only on what format 2 provides: the agent as $1, the agent's
# name for the event as $3, $hookline_entry, $hookline_python, $hookline_state, hookline_answer_with and hookline_fail.
#
# channel.py has the worker's end of the pipes, and describes what goes through them. The descriptors here are:
#   3     the agent's standard input
#   4, 5  NAME.in, to the worker
#   6, 7  NAME.out, from the worker
# 4 and 7 are opened first, and both ways, only so that opening 5 and 6 never blocks.

[ -z "${ZSH_VERSION-}" ] || emulate sh

# The agent's PATH may be empty, or may lead to programs of the project's.
hookline_bin=/bin/
[ -x /bin/cat ] || hookline_bin=

# `read` has no timeout in sh, so this writes "lost" into the worker's pipe after 3 s. Starting it would add a fifth to
# a call's time, so it is started only on a sign of delay: a worker that has not woken up yet, or a heartbeat.
hookline_start_timer() {
    { { "${hookline_bin}sleep" 3 & trap 'kill "$!"; wait; exit' TERM; wait; echo lost; } >&7 3<&- 6<&- & } 7<>"$hookline_channel.out"
    hookline_timer=$!
}

# Sends the call to the worker, and leaves the worker's answer in $hookline_line.
hookline_call_worker() {
    { printf '%s\0' "$1" "$3"; export -p; printf '\0'; } >&4
    # `cat` runs in the background, because some agents never close standard input.
    LC_ALL=C "${hookline_bin}cat" <&3 >&5 4<&- 6<&- 7<&- &
    exec 4<&- 5>&- 7<&-
    hookline_timer=
    # A worker that is awake has removed NAME.free by now.
    if [ -p "$hookline_channel.free" ]; then
        hookline_start_timer
    fi
    while :; do
        # If the pipe ends, the worker has died. Its supervisor has until the timer runs out to start a new runner.
        IFS= read -r hookline_line <&6 || hookline_line=${hookline_timer:+lost}
        if [ "$hookline_line" = env ]; then
            { /usr/bin/env -0 && printf '\0'; } 1<>"$hookline_channel.in"
            continue
        fi
        if [ -n "$hookline_timer" ]; then
            kill "$hookline_timer"
            wait "$hookline_timer"
        fi
        # An empty line is a heartbeat: the call is slow, and the worker gets 3 s more.
        [ -z "$hookline_line" ] || return 0
        hookline_start_timer
    done
}

# Claims a free worker's channel by reading the one newline in NAME.free, and leaves NAME in $hookline_channel.
# Descriptor 4 keeps the open from blocking. It is closed before the read, so that an empty pipe ends the read at once.
# That takes `exec`: for any other command, bash would keep a copy of the descriptor.
hookline_claim() {
    for hookline_channel in "$hookline_workers"/*.in; do
        hookline_channel=${hookline_channel%.in}
        [ -p "$hookline_channel.free" ] &&
            { exec 4<&-; read -r hookline_line; } 4<>"$hookline_channel.free" <"$hookline_channel.free" && return 0
    done
    return 1
}

hookline_workers=$hookline_state/projects$PWD/@/$hookline_entry-workers hookline_line=''
if [ "${HOOKLINE_WORKER-}" != 0 ] && [ -O "$hookline_workers" ]; then
    # A busy worker is usually free a moment later, so try twice.
    if hookline_claim || { [ -p "$hookline_channel.in" ] && "${hookline_bin}sleep" 0.002 && hookline_claim; }; then
        {
            hookline_call_worker "$@"
            # After an upgrade the old worker hands the payload back, to be the standard input of the one-shot path.
            [ "$hookline_line" != again ] || exec <&6
        } 3<&0 4<>"$hookline_channel.in" 5>"$hookline_channel.in" 7<>"$hookline_channel.out" 6<"$hookline_channel.out"
    fi
fi 2>/dev/null

# hookline_fail puts "Hookline " before its message, and the message must be fit for a JSON string.
case $hookline_line in
    =*)
        printf %s "${hookline_line#=}"
        exit 0 ;;
    '!'*) # a denial, when the worker could not write its file
        printf %s "${hookline_line#?}"
        printf %s "${hookline_line#?}" >&2
        trap - EXIT
        exit 2 ;;
    file)
        [ -f "$hookline_channel.reply" ] && . "$hookline_channel.reply" && exit 0 ;;
    '' | again)
        hookline_answer_with "$hookline_python" -E -P -X utf8 -c \
            'import gc; gc.disable(); from hookline.runtime.oneshot import main; main()' "$1" "$3" "$hookline_entry" ;;
esac
hookline_fail "lost its worker process during this call, so the hooks may not have run. Retry the call."
