"""The PowerShell reader against PowerShell's own parser. The lines are only parsed, never run.

To see whether the reader finds a command, its name is replaced by `probe`, which no translation knows.
"""

import json
import random
import subprocess
from pathlib import Path

import pytest

from hookline.shell import read
from hookline.shell.powershell.parameters import find_parameter
from hookline.shell.powershell.signatures import SIGNATURES
from tests.agents.rig import RIG

pytestmark = pytest.mark.real

HERE = Path(__file__).parent
# Model-written. `⏎` is a line break.
LINES = [line.replace("⏎", "\n") for line in (HERE / "powershell_lines.txt").read_text("utf-8").splitlines()]
# Each capital in angle brackets is replaced by a form of that kind: Statement, Command, Argument or Expression.
FORMS = {
    "S": r"""
        <C>¦<C>¦<E>¦<S>; <S>¦<S>⏎<S>¦<C> | <C>¦<E> |⏎<C>¦<C>⏎| <C>¦<C> && <C>¦<C> ||⏎<C>¦<C> # it's "a⏎<S>¦<# ' #> <S>
        ¦$v = <S>¦$v += <C>¦[int[]]$v = <C>¦$v.a.b = <C>¦$v[<E>] = <C>¦$v, $w = <C>¦$env:V = <E>¦${a b}=<C>¦$v =⏎<C>
        ¦if (<C>) { <S> }¦if(<E>){<S>}elseif(<C>){<S>}else{<S>}¦if (<E>)⏎{⏎<S>⏎}⏎else⏎{ <S> }¦while (<C>) { <S> }
        ¦do { <S> } until (<E>)¦for ($i = <C>; <E>; $i++) { <S> }¦foreach ($i in <C>) { <S> }¦:top while (1) { <S> }
        ¦switch (<C>) { a { <S> } 'b' { <S> } { <C> } { <S> } default { <S> } }¦switch -Regex (<E>) { (<C>) { <S> } }
        ¦try { <S> } catch [A.B], [C] { <S> } finally { <S> }¦trap { <S> }¦& { <S> }¦. { <S> }¦return <C>¦throw <E>
        ¦& { param([int]$a = <E>, $b) <S> }¦<C> | ForEach-Object { <S> }¦<C> > out.txt¦<C> 2>&1 | <C>¦<C> *>$null
    """,
    "C": r"""
        run¦run <A>¦run <A> <A>¦run -Name <A>¦run -Name:<A>¦run <A>, <A>¦run `⏎ <A>¦& 'run' <A>¦./run <A>¦7run <A>
        ¦Write-Host <A>¦Remove-Item <A> -ErrorAction <A>¦Get-Content -Tail <A> a¦Join-Path <A> <A>¦Set-Alias a <A>
    """,
    "A": r"""
        a¦--a=b¦-x¦--¦a#b¦a.b/c¦'it''s'¦"a `" ""b"" ;"¦a'b c'd¦a`;b¦$v¦$v.a¦$v[0]¦${v}:a¦a$v¦@v¦1.5¦a=1,b=2
        ¦(<C>)¦(<E>)¦$(<S>)¦@(<S>)¦{ <S> }¦"a $(<S>) b"¦a$(<C>)¦--a=$(<C>)¦(<C>).a¦$v.Do(<E>)¦@{ a = <C>; 'b' = <E> }
        ¦@'⏎it's $(a)⏎'@¦@"⏎"a" $(<C>)⏎"@¦[a]¦*.[ch]¦a@b¦http://a/?b=c#d
    """,
    "E": r"""
        1¦$v¦'a'¦"$v ' #"¦(<C>)¦$(<S>)¦@(<S>)¦"$(<S>)"¦<E> + <E>¦<E> -and⏎<E>¦-not <E>¦!<E>¦<E>, <E>¦[string]<E>
        ¦1..(<C>)
        ¦$v[<E>]¦(<C>).a.b¦$v.Do(<E>, <E>)¦[A.B]::Do(<E>)¦$v.Where{ <S> }¦$v.(<C>)¦$v ? <E> : <E>¦$v ?? <E>¦-(<C>)
        ¦@{ a = <C>⏎(<C>) = <E> }¦[ordered]@{ a = <E> }¦{ <S> }¦'{0}' -f <E>¦1kb*(<C>)¦$v-eq(<C>)
        ¦(<C>)[0]¦-join <E>
    """,
}
FORMS["A"] += "¦\u2018a;b\u2019¦\u201ca;b\u201d"  # typographic quotes
SMALLEST = {"S": "run", "C": "run", "A": "a", "E": "1"}
PARAMETERS = """
foreach ($name in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $takesValue = @{}
    foreach ($parameter in (Get-Command $name).Parameters.Values) {
        foreach ($each in @($parameter.Name) + $parameter.Aliases) {
            $takesValue[$each] = -not $parameter.SwitchParameter
        }
    }
    ConvertTo-Json -Compress $takesValue
}
"""


@pytest.fixture
def pwsh(tmp_path):
    program = RIG / "powershell/bin/pwsh"
    if not program.exists():
        pytest.skip("PowerShell is not installed; scripts/install-agents does that")

    def run(arguments, texts):
        variables = [f"HOME={tmp_path}", f"DOTNET_ROOT={RIG}/powershell/lib/dotnet"]
        argv = [HERE.parents[1] / "scripts/sealed", *variables, program, "-NoProfile", *arguments]
        output = subprocess.run(argv, input=json.dumps(texts), capture_output=True, encoding="utf-8", check=True).stdout
        return list(zip(texts, map(json.loads, output.splitlines()), strict=True))

    return run


def generate(rng, kind, depth):
    if not depth:
        return SMALLEST[kind]
    text = rng.choice(FORMS[kind].split("¦")).strip()
    pieces = text.replace("⏎", "\n").split("<")
    for number, piece in enumerate(pieces[1:], 1):
        if piece[1:2] == ">" and piece[0] in FORMS:
            pieces[number] = generate(rng, piece[0], depth - 1) + piece[2:]
        else:
            pieces[number] = "<" + piece
    return "".join(pieces)


def faults(parsed):
    """Each valid line that is taken for broken, and each command that is not found."""
    found = []
    for line, tree in parsed:
        if not tree["valid"]:
            continue
        if read(line, "/p", home="/h", language="powershell").error:
            found.append((line, "error"))
        for command in tree["commands"]:
            if command["words"][0] is not None:
                probed = line[: command["start"]] + "probe" + line[command["end"] :]
                if "probe" not in [
                    each.program for each in read(probed, "/p", home="/h", language="powershell").commands
                ]:
                    found.append((probed, "lost"))
    return found


def test_no_command_of_an_ordinary_line_is_lost(pwsh):
    parsed = pwsh(["-File", HERE / "oracle.ps1"], LINES)
    assert all(tree["valid"] for _, tree in parsed)
    assert faults(parsed) == []


def test_no_command_of_a_generated_line_is_lost(pwsh):
    rng = random.Random(0)
    parsed = pwsh(["-File", HERE / "oracle.ps1"], [generate(rng, "S", 4) for _ in range(250)])
    assert sum(tree["valid"] for _, tree in parsed) > 200
    assert faults(parsed) == []


def test_a_program_gets_the_same_words(pwsh):
    rng = random.Random(0)
    pieces = ["a", "-b", "--c=", " ", " ", " ", "'d e'", "'it''s'", '"f`"g"', '"h""i"', "`;", "` ", "#", "@", "=", "%"]
    pieces += ["\N{EM DASH}j'\N{EM DASH}'", "/", "+", "!", "^", "[k]", " `\n "]
    lines = ["probe x" + "".join(rng.choices(pieces, k=6)) for _ in range(400)]
    compared = 0
    for line, tree in pwsh(["-File", HERE / "oracle.ps1"], lines):
        words = tree["commands"][0]["words"]
        if tree["valid"] and None not in words and not any(word.startswith("\N{EM DASH}") for word in words):
            assert list(read(line, "/p", home="/h", language="powershell").commands[0].argv) == words, line
            compared += 1
    assert compared > 200


def test_each_parameter_of_a_known_cmdlet(pwsh):
    for cmdlet, takes_value in pwsh(["-Command", PARAMETERS], list(SIGNATURES)):
        found = {name: find_parameter(SIGNATURES[cmdlet], name.lower()) for name in takes_value}
        assert {name: parameter and parameter[1] for name, parameter in found.items()} == takes_value, cmdlet
