"""Kilo. It is a fork of OpenCode with more tools, and takes the same plugin."""

from functools import partial

from hookline.hosts import opencode
from hookline.hosts.base import BY_ARGUMENTS, READER, Tools, harmless

TOOLS = Tools(
    {
        **opencode.TOOLS.rows,
        # Without a command, it lists, stops or restarts what it has started.
        "background_process": opencode.TOOLS.rows["bash"]._replace(background=True, only_with="command"),
        "send_file": READER,
        "semantic_search": READER,
        "browser_open": BY_ARGUMENTS,
        **harmless("board_post board_read goal kilo_local_recall link_pr notify_user suggest"),
        **harmless("cron_create cron_delete cron_list schedule_wakeup cancel_wakeup"),
    },
    mcp_names=opencode.TOOLS.mcp_names,
)

HOST = opencode.HOST._replace(
    name="kilo",
    title="Kilo",
    verified="7.7.9",
    tools=TOOLS,
    decode=partial(opencode.decode, tools=TOOLS, title="Kilo"),
    encode=partial(opencode.encode, tools=TOOLS),
    session_variable="KILO_SESSION_ID",
)
