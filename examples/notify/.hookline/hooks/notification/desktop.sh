#!/bin/sh
text="$HOOKLINE_HOST needs you in ${HOOKLINE_PROJECT_DIR##*/}"
if command -v notify-send >/dev/null; then
    notify-send Hookline "$text"
else
    osascript -e 'on run argv' -e 'display notification (item 1 of argv) with title "Hookline"' -e 'end run' "$text"
fi
