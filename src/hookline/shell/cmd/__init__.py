"""Reads cmd, the Windows command prompt, by translating it into a POSIX line, as the `powershell` package does.

    grammar     lines, operators, `if`, `for`, labels and `call`. `to_posix` is the way in
    commands    the POSIX command for each file command, such as `del` or `robocopy`
    words       variables, and how a command's text is split into words

To teach the reader a command, add a row to `commands.COMMANDS`.
"""
