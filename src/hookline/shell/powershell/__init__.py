"""Reads PowerShell by translating it into a POSIX line that does the same, which the `bash` package then follows.

So variables, branches, wrappers and scripts are followed in one place, and a rule on `rm -r` holds for `Remove-Item`.
The translation is only ever read, never run. `statements.to_posix` is the way in. Each module uses those below it:

    statements   statements, pipelines, assignments and keywords
    launchers    the commands that run other commands or text, such as `Invoke-Expression` and `Start-Process`
    scanner      words, strings and brackets
    dotnet       calls of .NET methods
    cmdlets      the POSIX command for each known cmdlet
    parameters   which argument goes to which parameter; `signatures` lists those of each cmdlet
    values       arguments and results

To teach the reader a cmdlet, add a row to `cmdlets.CMDLETS` and to `signatures.SIGNATURES`.
"""
