# How much text a sub-agent receives, in bytes. 0 raises a limit to the maximum, 8 MiB.
# context_injection:
#   max_file_bytes: 32768
#   max_artifact_bytes: 65536
#   max_total_bytes: 131072

# A prompt that contains this word gets no hint about the status of the task.
# prompt_injection:
#   skip_keyword: no-trellis

# Commands to run after `hookline task create`, `start`, `finish` or `archive`.
# hooks:
#   after_archive:
#     - echo "Archived $TASK_JSON_PATH"
