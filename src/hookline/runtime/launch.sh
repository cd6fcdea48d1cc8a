# shellcheck shell=sh disable=SC1090,SC1091,SC2154,SC2094,SC3067,SC3013,SC3045
# Hands a call to a free worker. See __init__.py, and channel.py for the pipes and descriptors.
[ -z "${ZSH_VERSION-}" ] || emulate sh

# The agent's PATH may be empty, or may lead to programs of the project's.
hookline_bin=/bin/
[ -x /bin/cat ] || hookline_bin=

hookline_rare() { . "${hookline_script%/*}/launch_rare.sh"; "$@"; }

# In the background, because some agents never close standard input.
hookline_send_payload() {
    LC_ALL=C "${hookline_bin}cat" <&3 >&5 4<&- 6<&- 7<&- &
}

# Leaves the worker's answer in $hookline_line.
hookline_call_worker() {
    # If the worker gave up waiting, opening its pipes has made plain files, which must get nothing.
    [ -p "$hookline_channel.in" ] || { hookline_rare hookline_remove_files; return; }
    hookline_sends=yes
    case $hookline_channel in
        *any) hookline_sends= ;;
        *pipe) [ ! -p /proc/self/fd/0 ] || hookline_sends= ;;
    esac
    {
        printf '%s\0' "$1" "$3" "$$" "$hookline_sends"
        export -p
        if [ -h /proc/self ]; then printf '\0\0'; else printf '\0'; umask; ulimit -a; printf '\0'; fi
    } >&4
    [ -z "$hookline_sends" ] || hookline_send_payload
    exec 4<&- 5>&- 7<&-
    # A worker that is awake marks NAME.free. Looking for a millisecond or two is cheaper than starting the timer.
    hookline_looks=100
    until [ -x "$hookline_channel.free" ] || [ ! -p "$hookline_channel.free" ] || [ $((hookline_looks -= 1)) = 0 ]; do
        [ $((hookline_looks % 20)) != 0 ] || (:) # waiting for a subshell gives the worker this core, if none is free
    done
    if [ "$hookline_looks" = 0 ] || ! IFS= read -r hookline_line <&6; then hookline_line=; fi
    case $hookline_line in
        '' | send | env | again | declined) hookline_rare hookline_wait ;;
    esac
}

# Reading the newline in NAME.free claims a worker. Closing 4 first, by `exec`, lets an empty pipe end the read.
hookline_try_workers() {
    for hookline_channel in "$hookline_workers"/*.in; do
        hookline_channel=${hookline_channel%.in}
        if [ -p "$hookline_channel.free" ] && [ "${hookline_channel%-*}.proof" -ef "${hookline_channel%-*}.lock" ] &&
            { exec 4<&-; read -r hookline_line; } 4<>"$hookline_channel.free" <"$hookline_channel.free"; then
            { hookline_call_worker "$@"; } \
                3<&0 4<>"$hookline_channel.in" 5>"$hookline_channel.in" 7<>"$hookline_channel.out" 6<"$hookline_channel.out"
            [ "${hookline_line:-again}" = again ] || return 0
        fi
    done
    return 1
}

hookline_workers=$hookline_state/projects$PWD/@/$hookline_entry-workers hookline_line=''
if [ "${HOOKLINE_WORKER-}" != 0 ] && [ -O "$hookline_workers" ]; then
    hookline_try_workers "$@" || hookline_rare hookline_try_again "$@"
fi 2>/dev/null

case $hookline_line in
    =*) printf %s "${hookline_line#=}"; exit 0 ;;
    file) [ -f "$hookline_channel.reply" ] && . "$hookline_channel.reply" && exit 0 ;;
esac
hookline_rare hookline_finish "$@"
