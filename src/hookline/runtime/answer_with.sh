# shellcheck shell=sh disable=SC2154
# Runs a command that answers the call. Its status 3 is a denial, which the agent must get as status 2.
hookline_answer_with() {
    HOOKLINE_LAUNCHER=2 "$@"
    case $? in
        0) exit 0 ;;
        3) trap - EXIT; exit 2 ;;
    esac
    hookline_fail "$hookline_after_crash"
}
