# shellcheck shell=sh disable=SC3013
# The project is the nearest folder with a .hookline/, which may be below the one that has this launcher.
case ${4-} in
    /* | ?:*) hookline_start=$4 ;;
    .) hookline_start=$OLDPWD ;;
    *) hookline_start=$PWD ;;
esac
if [ "$hookline_start" != "$PWD" ] && cd -P "$hookline_start"; then
    until [ -e .hookline ] || [ -h .hookline ] || [ . -ef .. ]; do cd .. || break; done
fi
