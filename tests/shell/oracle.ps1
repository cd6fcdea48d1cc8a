# For each text of a JSON list on standard input, print the commands that PowerShell's own parser finds. Nothing is run.
using namespace System.Management.Automation.Language

[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
foreach ($text in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    $commands = foreach ($command in $tree.FindAll({ $args[0] -is [CommandAst] }, $true)) {
        # A word whose value is not fixed is null.
        $words = foreach ($word in $command.CommandElements) {
            if ($word -is [StringConstantExpressionAst]) { $word.Value }
            elseif ($word -is [ConstantExpressionAst]) { $word.Extent.Text }
            elseif ($word -is [CommandParameterAst] -and -not $word.Argument) { $word.Extent.Text }
            else { $null }
        }
        $name = $command.CommandElements[0].Extent
        @{ start = $name.StartOffset; end = $name.EndOffset; words = @($words) }
    }
    @{ valid = -not $errors; commands = @($commands) } | ConvertTo-Json -Compress -Depth 4
}
