"""Judge a tool that is in no table, built in or MCP, by its name and its arguments.

`lines` finds the shell lines that it runs, and `paths` the files that it reads or writes.
"""
