# shellcheck shell=sh disable=SC1090,SC2154,SC2094,SC3067
# Where Hookline is installed, and how to hand it a call. Each run of `hookline` keeps a copy of this file up to date,
# and .hookline/run sources that. It only moves bytes; runtime/channel.py has the other end.

[ -x @PYTHON@ ] && [ -f @ENTRY@ ] || return 0
[ -z "${ZSH_VERSION-}" ] || emulate sh

# `read` has no timeout in sh, so this says "lost" after 3 s. Starting it costs a fifth of a call, so it is started
# only on a sign of delay. The keeper gives one for any call that is slow, and takes over from a runner that dies.
hookline_start_timer() {
    { { @SLEEP@ 3 & trap 'kill "$!"; wait; exit' TERM; wait; echo lost; } >&7 3<&- 6<&- & } 7<>"$hookline_slot.out"
    hookline_timer=$!
}

hookline_talk() {
    { printf '%s\0' "$1" "$3"; export -p; printf '\0'; } >&4
    LC_ALL=C @CAT@ <&3 >&5 4<&- 6<&- 7<&- & # in the background, as some agents never close standard input
    exec 4<&- 5>&- 7<&-
    hookline_timer=
    [ ! -p "$hookline_slot.free" ] || hookline_start_timer # a worker that is awake has removed it by now
    while :; do
        IFS= read -r hookline_line <&6 || hookline_line=${hookline_timer:+lost}
        if [ "$hookline_line" = env ]; then
            { @ENV@ -0 && printf '\0'; } 1<>"$hookline_slot.in"
            continue
        fi
        [ -z "$hookline_timer" ] || { kill "$hookline_timer"; wait "$hookline_timer"; }
        [ -z "$hookline_line" ] || return 0
        hookline_start_timer
    done
}

# A worker that is free leaves one newline in its pipe. Opening the pipe both ways first means never blocking.
# It takes `exec` to close that again: for any other command, bash would keep a copy.
hookline_claim() {
    for hookline_slot in "$hookline_workers"/*.in; do
        hookline_slot=${hookline_slot%.in}
        [ -p "$hookline_slot.free" ] &&
            { exec 4<&-; read -r hookline_line; } 4<>"$hookline_slot.free" <"$hookline_slot.free" && return 0
    done
    return 1
}

hookline_workers=@ROOT@/projects$PWD/@/$hookline_entry-workers hookline_line=''
if [ "${HOOKLINE_WORKER-}" != 0 ] && [ -O "$hookline_workers" ]; then
    if hookline_claim || { [ -p "$hookline_slot.in" ] && @SLEEP@ 0.002 && hookline_claim; }; then
        {
            hookline_talk "$@"
            [ "$hookline_line" != again ] || exec <&6 # Hookline has been upgraded, and the old worker hands the call back
        } 3<&0 4<>"$hookline_slot.in" 5>"$hookline_slot.in" 7<>"$hookline_slot.out" 6<"$hookline_slot.out"
    fi
fi 2>/dev/null

case $hookline_line in
    =*) printf %s "${hookline_line#=}"; exit 0 ;;
    '' | again) @PYTHON@ @FLAGS@ -c 'import gc; gc.disable(); from hookline.runtime.oneshot import main; main()' "$1" "$3" "$hookline_entry" && exit 0
        hookline_fail "could not run, so no hook has. Retry, and if it goes on, reinstall it or start the agent with HOOKLINE=0 set." ;;
    file) [ -f "$hookline_slot.reply" ] && . "$hookline_slot.reply" && exit 0 ;;
esac
hookline_fail "lost its worker in the middle of this call, so the hooks may not have run. Retry."
