"""The settings of Qwen Code."""

from hookline.hosts.settings import Settings, dialect

TRUST_FILE = ".qwen/trustedFolders.json"


def layers() -> list[str]:
    return dialect.gemini_layers(SETTINGS, "QWEN_CODE", ("/etc/qwen-code", "/Library/Application Support/QwenCode"))


SETTINGS = Settings(
    file=".qwen/settings.json",
    user_file=".qwen/settings.json",
    moved_by={"QWEN_CODE_TRUSTED_FOLDERS_PATH": TRUST_FILE, "QWEN_HOME": ".qwen"},
    layers=layers,
    also_reads=(f"~/{TRUST_FILE}",),
    handler=dialect.handler,
    programs=("qwen",),
    next_steps="start `qwen` in the project's root. In a subfolder it loads no project hooks.",
    timeout_unit="either",  # from 1,000 up, milliseconds
    chokes_on=("trailing comma", "BOM"),
    faults=dialect.faults,
)
