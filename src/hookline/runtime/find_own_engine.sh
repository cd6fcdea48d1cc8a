# shellcheck shell=sh disable=SC1090,SC2154,SC3013
# A project may bring its own Hookline: in its virtualenv, or by `install` in its config. That has a record of its own,
# which only the project's launcher reads. After a change to the config it is looked for again.
hookline_record=$hookline_state/projects$PWD/@/own-engine
[ .hookline/config.toml -nt "$hookline_record" ] || { hookline_read_record "$hookline_record" && . "$hookline_script"; }

# Answers the call, if the virtualenv $1 has a Hookline that works.
hookline_try_virtualenv() {
    [ -x "$1/bin/hookline" ] || return 1
    "$1/bin/python" -E -P -c 'import hookline.runtime.own_engine' </dev/null >/dev/null 2>&1 || return 1
    hookline_answer_with "$1/bin/python" -E -P -X utf8 -m hookline.runtime.own_engine "$hookline_host" "$hookline_native"
}

# A package that was downloaded may bring a virtualenv, which the user has not chosen to run.
hookline_is_dependency() {
    case $1 in
        */node_modules/*) [ ! -e "$1/.hookline/run" ] ;;
        *) return 1 ;;
    esac
}

# The project may be in a subfolder of the one that has this launcher.
hookline_root=$PWD
while :; do
    if ! hookline_is_dependency "$hookline_root"; then
        hookline_try_virtualenv "$hookline_root/.venv"
        hookline_try_virtualenv "$hookline_root/venv"
    fi
    if [ -e "$hookline_root/.hookline/run" ] || [ -e "$hookline_root/.git" ] || [ -z "$hookline_root" ]; then break; fi
    hookline_root=${hookline_root%/*}
done
