# shellcheck shell=sh disable=SC1090,SC2034,SC2154
# Only the administrator's installation answers. The PATH and the records in the state folder are the user's to change.
hookline_state=${HOME-}/.local/state/hookline
hookline_after_crash="failed, so the managed hooks did not run. Retry. If it fails again, tell your administrator."

if [ -r /etc/hookline/engine ] &&
    { IFS= read -r hookline_python && read -r hookline_format hookline_script; } </etc/hookline/engine &&
    [ "$hookline_format" = 1 ] && [ -x "$hookline_python" ] && [ -r "$hookline_script" ]; then
    . "$hookline_script"
fi

# The record may have been written on another machine, or for another version of Python.
[ -z "${ZSH_VERSION-}" ] || emulate sh # or a wildcard that matches nothing would be an error
hookline_python=/opt/hookline/bin/python
for hookline_script in /opt/hookline/lib/python*/site-packages/hookline/runtime/launch.sh; do
    [ -x "$hookline_python" ] && [ -r "$hookline_script" ] && . "$hookline_script"
done
hookline_fail "cannot run the managed hooks: the installation in /etc/hookline/engine is gone, or closed to this user. Ask your administrator to install Hookline for all users, and to run 'hookline init --managed'."
