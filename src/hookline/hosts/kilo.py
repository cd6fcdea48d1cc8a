"""Kilo. It is a fork of OpenCode with more tools, and takes the same plugin."""

from functools import partial

from hookline.hosts import opencode
from hookline.hosts.base import BY_ARGUMENTS, READER, Tool, Tools, harmless

_NOTEBOOK_EDIT = {"path": "notebook_path", "source": "new_source"}
TOOLS = Tools(
    {
        **opencode.TOOLS.rows,
        # Without a command, it lists, stops or restarts what it has started.
        "background_process": opencode.TOOLS.rows["bash"]._replace(background=True, only_with="command"),
        "notebook_read": Tool("Read", {"path": "file_path"}),
        "notebook_edit": Tool("NotebookEdit", _NOTEBOOK_EDIT, path_keys=("notebook_path",)),
        "notebook_execute": BY_ARGUMENTS,
        "generate_image": BY_ARGUMENTS,
        "browser_open": BY_ARGUMENTS,
        "repo_clone": BY_ARGUMENTS,
        **dict.fromkeys(("send_file", "open_plan", "semantic_search", "repo_overview"), READER),
        **harmless("agent_manager agent_manager_models board_post board_read goal goal_report link_pr"),
        **harmless("kilo_local_recall kilo_memory_recall kilo_memory_save compact get_context_info"),
        **harmless("cron_create cron_delete cron_list schedule_wakeup cancel_wakeup notify_user suggest chart"),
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
    headless_gaps=(),  # `kilo run` waits for the prompt that a denied stop sends
    session_variable="KILO_SESSION_ID",
)
