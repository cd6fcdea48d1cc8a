# shellcheck shell=sh disable=SC3013
# The project is the nearest folder with hooks, or else the root of the repository, or else the starting folder.
# The project's own launcher is never run from here, since the project may not be trusted.
case ${4-} in
    /* | ?:*) cd -P "$4" 2>/dev/null ;;
    *) cd -P . ;;
esac || hookline_fail "found that the folder this session was started in is gone. Start a new session in the project."
hookline_project=$PWD
until [ -e .hookline ] || [ -h .hookline ] || [ -d .scorpiox/hooks ] || [ -e .git ] || [ . -ef .. ]; do cd .. || break; done
[ . -ef .. ] || hookline_project=$PWD
# A worktree that has no hooks of its own gets those of the main checkout.
if [ ! -e .hookline ] && [ -f .git ] && read -r _ hookline_git <.git; then
    cd -P "${hookline_git%/.git/worktrees/*}" 2>/dev/null || :
fi
[ -d .hookline ] || cd "$hookline_project" || exit 2
