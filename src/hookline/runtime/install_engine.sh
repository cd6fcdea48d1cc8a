# shellcheck shell=sh disable=SC2154,SC2016,SC2030,SC2031,SC2088
# This machine has no Hookline. If the config says where to get it, it is installed into the state folder, once.
# Each source has a folder there: `lock` names the process that is installing, `ready` is a link to the finished
# virtualenv, and `failed` holds the cause of the last failure. The shell reads none of this while it has an engine.

# Runs a command with the usual programs on the PATH, and leaves the agent's variables as they are for the hooks.
hookline_with_tools() (
    PATH=${PATH:+$PATH:}${HOME-}/.local/bin:${HOME-}/.cargo/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin
    export PATH
    umask 077
    "$@"
) </dev/null

# Prints the value of `install`, which stands before the first table. The config's checks keep it this simple to read.
hookline_read_source() {
    LC_ALL=C tr -cd '\n -~\200-\377' <"$hookline_root/.hookline/config.toml" | LC_ALL=C sed -n -e '/^ *\[/q' \
        -e 's/"""/"/g' -e "s/'''/'/g" -e "s/^[^ -~]* *[\"']*install[\"']* *= *[\"']\([^-\"'\\\\][^\"'\\\\]*\)[\"'].*/\1/p"
}

hookline_find_python() {
    for hookline_name in python3 python3.14 python3.13 python3.12 python3.11 python; do
        "$hookline_name" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            echo "$hookline_name" && return
    done
    return 1
}

hookline_install_with_uv() {
    uv venv --quiet --no-project --python '>=3.11' "$1" &&
        uv pip install --quiet --compile-bytecode --python "$1/bin/python" "$hookline_source"
}

hookline_install_with_pip() {
    if "$hookline_base" -I -m venv --clear "$1"; then
        "$1/bin/python" -I -m pip install --quiet "$hookline_source"
    else # Debian's Python cannot put pip into a virtualenv unless python3-venv is installed
        "$hookline_base" -I -m venv --clear --without-pip "$1" &&
            "$hookline_base" -I -m pip --python "$1/bin/python" install --quiet "$hookline_source"
    fi
}

# uv does not read pip's settings, such as a company's index, so pip gets a try after it.
hookline_install_into() {
    export GIT_TERMINAL_PROMPT=0 PIP_NO_INPUT=1 PIP_DISABLE_PIP_VERSION_CHECK=1
    if ! { command -v uv >/dev/null && hookline_install_with_uv "$1"; }; then
        hookline_base=$(hookline_find_python) || { echo 'error: neither uv nor Python 3.11 or later could be used'; return 1; }
        hookline_install_with_pip "$1" || return
    fi
    "$1/bin/python" -E -P -c 'import hookline.runtime.own_engine' ||
        { echo 'error: what was installed is not Hookline 0.2 or later'; return 1; }
}

# Keeps what can go into a JSON string, without the credentials in a URL.
hookline_fit_for_message() {
    LC_ALL=C tr '\n' ' ' | LC_ALL=C tr -cd ' -~' | tr -d '\\"' | sed -e 's|://[^/ ]*:[^/ ]*@|://|g' -e 's/  */ /g' -e 's/ $//'
}

hookline_has_failed() { [ -n "$(find failed -mmin -1 2>/dev/null)" ]; }

# After a restart, the id of a process that was killed may belong to another. So an old lock counts for nothing.
hookline_is_installing() {
    kill -0 "$(readlink lock)" 2>/dev/null && [ -z "$(find lock -mmin +15 2>/dev/null)" ]
}

# Runs in the background, so that it goes on if the agent gives up on this call.
hookline_install_once() {
    exec >/dev/null 2>&1 # or the call would wait for it
    hookline_process=$(exec sh -c 'echo $PPID')
    ln -s "$hookline_process" lock || return
    if [ ! -x ready/bin/python ] && ! hookline_has_failed; then
        rm -rf ready failed venv.*
        if hookline_install_into "$PWD/venv.$hookline_process" >log 2>&1; then
            ln -s "venv.$hookline_process" ready
        else
            rm -rf "venv.$hookline_process"
            { grep -iE '^ *(fatal|error|cause)|Failed to' log || tail -n 3 log; } | head -n 4 |
                hookline_fit_for_message | cut -c 1-600 >cause
            mv cause failed
        fi
    fi
    rm -f lock
}

# Prints the cause if it fails. It gives up long before an agent does, since some agents then let the call through.
hookline_wait_for_install() {
    { mkdir -p "$hookline_installed" && cd "$hookline_installed" && [ -w . ]; } 2>/dev/null ||
        { echo 'the home folder cannot be written'; return 1; }
    hookline_give_up=$(($(date +%s) + 300))
    until [ -x ready/bin/python ]; do
        if hookline_has_failed; then cat failed; return 1; fi
        [ "$(date +%s)" -lt "$hookline_give_up" ] || { echo 'the install has not ended after 5 minutes'; return 1; }
        if [ ! -h lock ]; then
            hookline_install_once &
        elif hookline_holder=$(readlink lock) && ! hookline_is_installing; then
            [ "$(readlink lock)" != "$hookline_holder" ] || rm -f lock
        fi
        sleep 0.3
    done
}

hookline_folder_name() { printf %s "$hookline_source" | cksum | tr ' ' -; }

hookline_explain() {
    hookline_own='~/.local/share/hookline' hookline_quoted="'$hookline_source'"
    if command -v uv >/dev/null; then
        hookline_command="uv tool install $hookline_quoted"
    elif hookline_base=$(hookline_find_python); then
        hookline_command="$hookline_base -m venv $hookline_own && $hookline_own/bin/pip install $hookline_quoted"
        hookline_command="$hookline_command && $hookline_own/bin/hookline --version"
    else
        hookline_command="uv tool install $hookline_quoted (get uv first)"
    fi
    printf %s "is not installed, and installing it failed, so no hook can run. Cause: ${hookline_cause%.}. It tries again" \
        " after a minute. $hookline_way_out The agent cannot install it. In your own terminal, run: $hookline_command" | hookline_fit_for_message
}

hookline_source=$(hookline_with_tools hookline_read_source 2>/dev/null)
if [ -n "$hookline_source" ]; then
    case $hookline_source in
        /* | *:*) ;;
        *) [ ! -e "$hookline_root/$hookline_source" ] || hookline_source=$hookline_root/$hookline_source ;;
    esac
    hookline_installed=$hookline_state/installed/$(hookline_with_tools hookline_folder_name)
    if hookline_cause=$(hookline_with_tools hookline_wait_for_install); then
        hookline_try_virtualenv "$hookline_installed/ready"
        hookline_with_tools rm -f "$hookline_installed/ready" # so that the next call installs it again
        hookline_fail "found that the copy that it had installed no longer works. Retry, and it is installed again."
    fi
    hookline_fail "$(hookline_with_tools hookline_explain)"
fi
