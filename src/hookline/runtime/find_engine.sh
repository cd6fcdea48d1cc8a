# shellcheck shell=sh disable=SC1090,SC2034,SC2154,SC3067
# Each project keeps to one installation of Hookline, which is recorded in the state folder.
hookline_state=${HOME-}/.local/state/hookline

# Reads a record, and succeeds if that installation is still there. A damaged record counts as none.
hookline_read_record() {
    [ -O "$1" ] && { IFS= read -r hookline_python && read -r hookline_format hookline_script; } <"$1" &&
        [ "$hookline_format" = 1 ] && [ -x "$hookline_python" ] && [ -f "$hookline_script" ]
}

hookline_way_out="To work without hooks, start the agent with HOOKLINE=0 set."
hookline_after_crash="failed, so the hooks did not run. Retry. If it fails again, reinstall Hookline. $hookline_way_out"
hookline_read_record "$hookline_state/projects$PWD/@/engine" && . "$hookline_script"

# @FIND_OWN_ENGINE@
# With a read-only home folder, the records are in a private folder under /tmp or $TMPDIR. This runs a command on each.
hookline_in_spare_folders() {
    for hookline_spare in /tmp/hookline-* "${TMPDIR:-/tmp}"/hookline-*; do
        if [ -O "$hookline_spare" ] && [ ! -h "$hookline_spare" ]; then
            hookline_folder=$hookline_spare${HOME:-/nonexistent}/@
            "$@" && return
        fi
    done
    return 1
}
hookline_read_project_record() { hookline_read_record "$hookline_folder/projects$PWD/@/engine"; }
[ -z "${ZSH_VERSION-}" ] || emulate sh # or a wildcard that matches nothing would be an error
hookline_in_spare_folders hookline_read_project_record && . "$hookline_script"

# The project has no installation yet, or that one is gone. The first that is found here becomes the project's.
for hookline_program in "$(command -v hookline)" "${HOME-}/.local/bin/hookline"; do
    [ -x "$hookline_program" ] && hookline_answer_with "$hookline_program" dispatch "$1" "$3" "$hookline_entry"
done
hookline_try_records() {
    for hookline_record in "$hookline_folder"/engines/*; do
        hookline_read_record "$hookline_record" &&
            hookline_answer_with "$hookline_python" -E -P -X utf8 -m hookline dispatch "$1" "$2" "$hookline_entry"
    done
    return 1
}
hookline_folder=$hookline_state
hookline_try_records "$1" "$3"
hookline_in_spare_folders hookline_try_records "$1" "$3"
# @INSTALL_ENGINE@
hookline_fail "is not installed, so no hook can run. Install it with 'pipx install git+URL', using the git URL of Hookline, or with 'pipx install .' in a checkout of it. Then run 'hookline init' in this project. $hookline_way_out"
