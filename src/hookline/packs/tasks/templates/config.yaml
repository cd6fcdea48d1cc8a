# How much a sub-agent is given, in bytes. 0 lifts a cap.
# context_injection:
#   max_file_bytes: 32768
#   max_artifact_bytes: 65536
#   max_total_bytes: 131072

# A prompt with this word gets no state hint.
# prompt_injection:
#   skip_keyword: no-trellis

# Commands to run after `hookline task create`, `start`, `finish` or `archive`.
# hooks:
#   after_archive:
#     - echo "Archived $TASK_JSON_PATH"
