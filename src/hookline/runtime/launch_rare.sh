# shellcheck shell=sh disable=SC2154,SC2094,SC3045
# The parts of launch.sh that a usual warm call does not need, and so need not read.

# `read` has no timeout in sh, so this writes "lost" into the worker's pipe after 3 s. Starting it would add a fifth to
# a call's time, so it is started only on a sign of delay: a worker that has not woken up yet, or a heartbeat.
hookline_start_timer() {
    { { "${hookline_bin}sleep" 3 & trap 'kill "$!"; wait; exit' TERM; wait; echo lost; } >&7 3<&- 6<&- & } 7<>"$hookline_channel.out"
    hookline_timer=$!
}

hookline_stop_timer() {
    [ -n "$hookline_timer" ] || return 0
    kill "$hookline_timer"
    wait "$hookline_timer"
    hookline_timer=
}

# Python lists them, because not every `env` has -0, and because Python may add LC_CTYPE, as it does one-shot.
hookline_send_variables() {
    [ -p "$hookline_channel.in" ] || return 0
    "$hookline_python" -E -P -S -X utf8 -c '
import posix, sys
sys.stdout.buffer.write(b"".join(b"%s=%s\0" % pair for pair in posix.environ.items()))' </dev/null && printf ok
    printf '\0\0'
}

# Acts on the worker's lines, starting with $hookline_line, until one is its answer.
hookline_wait() {
    hookline_timer=
    while :; do
        if [ "$hookline_line" = env ]; then
            hookline_send_variables 1<>"$hookline_channel.in"
        elif [ "$hookline_line" = send ]; then
            hookline_send_payload 4<>"$hookline_channel.in" 5>"$hookline_channel.in"
        else
            hookline_stop_timer
            [ -z "$hookline_line" ] || break
            hookline_start_timer # an empty line is a heartbeat: the call is slow, and the worker gets 3 s more
        fi
        # If the pipe ends, the runner is gone. Its supervisor has until the timer runs out to start a new one.
        IFS= read -r hookline_line <&6 || hookline_line=${hookline_timer:+lost}
    done
    case $hookline_line in
        again) exec <&6 ;; # the worker hands the payload back, to be the standard input of whatever is tried next
        declined) hookline_line=again ;;
    esac
}

hookline_remove_files() {
    "${hookline_bin}rm" -f "$hookline_channel.in" "$hookline_channel.out"
}

# A busy worker is usually free a moment later.
hookline_try_again() {
    [ -p "$hookline_channel.in" ] && "${hookline_bin}sleep" 0.002 && hookline_try_workers "$@"
}

# hookline_fail puts "Hookline " before its message, and the message must be fit for a JSON string.
hookline_finish() {
    case $hookline_line in
        '!'*) # a denial, when the worker could not write its file
            printf %s "${hookline_line#?}"
            printf %s "${hookline_line#?}" >&2
            trap - EXIT
            exit 2 ;;
        '' | again)
            if [ ! -h /proc/self ]; then # for the worker that this call starts
                HOOKLINE_SHELL_SETTINGS=$(umask; ulimit -a)
                export HOOKLINE_SHELL_SETTINGS
            fi
            hookline_answer_with "$hookline_python" -E -P -X utf8 -c \
                'from hookline.runtime import quick_start; quick_start.prepare()
from hookline.runtime import oneshot; oneshot.main()' "$1" "$3" "$hookline_entry" ;;
    esac
    # An agent that cannot finish writing may take the hook for broken, and ignore its denial.
    { "${hookline_bin}cat" <&3 >/dev/null 2>&1 & } 3<&0
    hookline_fail "lost its worker process during this call, so the hooks may not have run. Retry the call."
}
