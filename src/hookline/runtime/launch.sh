# shellcheck shell=sh disable=SC1090,SC2154,SC2094,SC3067
# Where Hookline is installed, and how to hand it a call. Each run of `hookline` keeps this file up to date,
# and .hookline/run sources it. It only moves bytes; runtime/channel.py has the other end.

[ -x @PYTHON@ ] && [ -f @ENTRY@ ] || return 0
[ -z "${ZSH_VERSION-}" ] || emulate sh

# `read` has no timeout in sh. So `sleep` holds the pipe open, and the pipe's end means that time is up.
hookline_start_timer() {
    { @SLEEP@ 3 >&7 3<&- 4<&- 5>&- 6<&- & } 7>"$hookline_slot.out"
    hookline_timer=$!
}

# The worker's next line, or nothing if it is dead or stuck. While a hook is at work, it sends empty lines.
hookline_hear() {
    hookline_alive=
    while :; do
        if IFS= read -r hookline_line <&6; then
            [ -z "$hookline_line" ] || return 0
            hookline_alive=1
        elif [ -n "$hookline_alive" ]; then
            hookline_alive=
            hookline_start_timer
        else
            hookline_line='' hookline_timer=
            return 0
        fi
    done
}

# Sets hookline_sent once the payload has left standard input, after which there is no falling back.
hookline_talk() {
    exec 7<&-
    { printf '%s\0' "$1" "$3"; export -p; printf '\0'; } >&4
    hookline_start_timer
    hookline_hear
    if [ "$hookline_line" = env ]; then
        { @ENV@ -0 && printf '\0'; } >&4
        hookline_hear
    fi
    if [ "$hookline_line" = go ]; then
        hookline_sent=1
        @CAT@ <&3 >&5 4<&- 6<&- & # in the background, as some agents never close standard input
        exec 4<&- 5>&-
        hookline_hear
    fi
    # Waiting reaps the children, which in many containers nothing else would do.
    [ -z "$hookline_timer" ] || { kill "$hookline_timer"; wait "$hookline_timer"; }
}

# A worker that is free leaves one newline in its pipe. Opening the pipe both ways first means never blocking.
# It takes `exec` to close that again: for any other command, bash would keep a copy.
hookline_claim() {
    for hookline_slot in "$hookline_workers"/*.free; do
        [ -p "$hookline_slot" ] || continue
        { exec 4<&-; read -r hookline_line; } 4<>"$hookline_slot" <"$hookline_slot" && return 0
        hookline_busy=1
    done
    return 1
}

hookline_workers=@ROOT@/projects$PWD/@/$hookline_entry-workers hookline_sent='' hookline_busy=
if [ "${HOOKLINE_WORKER-}" != 0 ] && [ -O "$hookline_workers" ] &&
    { hookline_claim || { [ -n "$hookline_busy" ] && @SLEEP@ 0.002 && hookline_claim; }; } 2>/dev/null; then
    hookline_slot=${hookline_slot%.free}
    { hookline_talk "$@"; } 2>/dev/null 3<&0 4<>"$hookline_slot.in" 5>"$hookline_slot.in" \
        7<>"$hookline_slot.out" 6<"$hookline_slot.out"
fi

if [ -n "$hookline_sent" ]; then
    case $hookline_line in
        =*) printf %s "${hookline_line#=}"; exit 0 ;;
        file) [ -f "$hookline_slot.reply" ] && . "$hookline_slot.reply" && exit 0 ;;
    esac
    hookline_fail "lost its worker in the middle of this call, so the hooks may not have run. Retry."
fi

@PYTHON@ @FLAGS@ -c 'from hookline.runtime.oneshot import main; main()' "$1" "$3" "$hookline_entry" && exit 0
hookline_fail "could not run, so no hook has. Retry, and if it goes on, reinstall it or start the agent with HOOKLINE=0 set."
