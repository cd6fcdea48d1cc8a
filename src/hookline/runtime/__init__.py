"""The processes that a call passes through, between the agent and `dispatch`.

The agent sources the project's launcher, which `hookline init` puts together from run.sh, find_project.sh,
answer_with.sh and find_engine.sh. That rings the workers' bell (bell.py), and sources the launch.sh of the project's
installation (engines.py). From there:

- Warm: launch.sh hands the call to a free worker through named pipes (channel.py). worker.py and runner.py are the
  worker's two processes, and worker_pool.py starts and stops them.
- One-shot: with no free worker, launch.sh starts Python on oneshot.py, which answers and then starts a worker.

On both paths the hooks run in a child process. Its parent (supervisor.py) enforces their deadlines, and uses the
record of the call (call_record.py) to have a new child finish the call if a hook hangs or crashes.

Windows cannot fork, and has no worker. Its entries run launch.py, which answers through spawned_call.py. There the
child is a new Python (spawning.py), and so is the process of a background hook (spawned_jobs.py, saved_jobs.py).

This folder has two shell files for a call, because the shell reads all of launch.sh every time. What a usual warm
call does not need is in launch_rare.sh. Stored launchers provide them with only this (format 2): the agent as $1, the
agent's name for the event as $3, $hookline_entry, $hookline_python, $hookline_script, $hookline_state,
hookline_answer_with and hookline_fail.
"""

# Neither the agent's PYTHON… variables, nor a json.py in the project, nor the locale may change how Hookline runs.
PYTHON_FLAGS = ("-E", "-P", "-X", "utf8")
DENIED_STATUS = 3  # not 2, which Python and click use for their own errors; the launcher turns it into 2
