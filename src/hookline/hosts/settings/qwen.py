"""The settings of Qwen Code."""

from hookline.hosts.settings import Settings, dialect

SETTINGS = Settings(
    file=".qwen/settings.json",
    user_file=".qwen/settings.json",
    handler=dialect.handler,
    programs=("qwen",),
    next_steps="start `qwen` in the project's root. In a subfolder it loads no project hooks.",
    timeout_unit="either",  # from 1,000 up, milliseconds
    chokes_on=("trailing comma", "BOM"),
    faults=dialect.faults,
)
