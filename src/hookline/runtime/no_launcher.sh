# shellcheck shell=sh disable=SC1091,SC3013
# A registered command sources this when it finds no launcher that it can read. This decides whether the project
# has no hooks, which is fine, or has lost them, which must not pass. Each run of `hookline` saves a copy in the
# state folder. The logic is here, and not in the command, because the command's text must not change.
#
# $1 to $4 are as in run.sh, and $5 is the agent's reply for "no objection".

# Status 2 denies a tool call. For other events, the registered command turns it into a warning.
hookline_refuse() {
    printf 'Hookline: %s\n' "$1" >&2
    exit 2
}

hookline_check_folder() {
    if [ -h .hookline ] && [ ! -e .hookline ]; then
        hookline_refuse "$PWD/.hookline is a link to a folder that does not exist. Restore that folder."
    fi
    if [ -f .hookline ]; then # git makes a link into a file where links are switched off
        hookline_refuse "$PWD/.hookline is a file, but must be a folder or a link to one. Restore it, or remove it."
    fi
    [ -d .hookline ] || return 0
    if [ ! -x .hookline ] || { [ -e .hookline/run ] && [ ! -r .hookline/run ]; }; then
        hookline_refuse "this user cannot read $PWD/.hookline/. As its owner, run: chmod -R a+rX .hookline"
    fi
    # Other files, such as __pycache__, are ignored by git and stay behind on a branch that never had hooks.
    for hookline_name in run config.toml installed.json hooks; do
        if [ -e ".hookline/$hookline_name" ] || [ -h ".hookline/$hookline_name" ]; then
            hookline_refuse "$PWD/.hookline/run is missing or damaged. Run: hookline init"
        fi
    done
}

# A branch that never had hooks has no launcher in git either.
hookline_lost=
hookline_check_git() {
    [ -z "$(git -c core.fsmonitor= ls-files .hookline/run 2>/dev/null)" ] || hookline_lost=$PWD/.hookline/
}

hookline_start=$4
[ "$4" != . ] || hookline_start=$OLDPWD
cd -P "$hookline_start" 2>/dev/null ||
    hookline_refuse "the folder $hookline_start is gone, and its hooks with it. Start a new session in the project."
while hookline_check_folder && hookline_check_git && [ ! -e .git ] && [ ! . -ef .. ]; do cd .. || break; done

# A worktree that has no hooks of its own gets those of the main checkout.
if [ -f .git ] && read -r _ hookline_git <.git && cd -P "${hookline_git%/.git/worktrees/*}/.git/.." 2>/dev/null; then
    set -- "$1" "$2" "$3" "$PWD" "${5-}"
    [ -r .hookline/run ] && . ./.hookline/run
    hookline_check_folder
    hookline_check_git
fi
if [ -n "$hookline_lost" ]; then
    hookline_refuse "$hookline_lost is in git, but not in this checkout. Run: git restore .hookline
In a sparse checkout, run: git sparse-checkout add .hookline
If you have just uninstalled Hookline, restart the agent."
fi
printf %s "${5-}"
exit 0
