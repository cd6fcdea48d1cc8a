"""Follows the recipes of a simple Makefile. Every target is taken to be out of date, and every conditional true."""

from __future__ import annotations

import re
from functools import partial

from hookline.shell.bash.flow import follow_call
from hookline.shell.bash.guesses import guess_from_text
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.scope import CWD
from hookline.shell.bash.scripts import inline_files, load_file, run_in_new_shell, with_step_limit
from hookline.shell.bash.state import Context, State
from hookline.shell.bash.syntax import check_depth
from hookline.shell.options import Arguments, split_arguments

_VARIABLE = re.compile(r"(?:(?:export|override)\s+)*([\w.-]+)\s*([?+!]|:{0,3})=\s*(.*)")
_RULE = re.compile(r"([^:=]+)::?(?![:=])([^;]*)(?:;(.*))?")
_REFERENCE = re.compile(r"\$(?:\(((?:[^()]|\([^()]*\))*+)\)|\{([^{}]*)}|(.))")
_DEFINE = r"(?ms)^define +([\w.-]+)[^\n]*\n(.*?)\n\s*endef"
_FUNCTION = r"\$[({](?:call|if|foreach|or|and) +([\w.-]*)(.*)"
_RUNS_NOTHING = ("-n", "-q", "-t", "-v", "-h", "--dry-run", "--just-print", "--question", "--version", "--help")
_DEFAULT_FILES = ["GNUmakefile", "makefile", "Makefile"]


class Makefile:
    """The variables and rules of a Makefile and the files that it includes."""

    def __init__(self, state: State, overrides: dict[str, str]) -> None:
        self.state = state
        self.overrides = overrides  # Variables from the command line, which win over those in the file.
        self.variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": state.scope.text(CWD) or UNKNOWN_TEXT}
        self.prerequisites: dict[str, list[str]] = {}
        self.recipes: dict[str, list[str]] = {}
        self.built: set[str] = set()

    def include(self, name: str, depth: int = 0) -> bool:
        """Read a file's variables and rules. Return whether the file exists."""
        check_depth(depth)
        text = load_file(self.state, self.state.path(name))
        if text is None:
            return False
        text = inline_files(self.state, text)
        self.state.texts.append(text)
        self.state.scope.spend(len(text) / 200)
        self.variables |= dict(re.findall(_DEFINE, text))
        text = re.sub(_DEFINE, "", text)
        targets: list[str] = []  # Those of the last rule, to which recipe lines belong.
        for line in text.replace("\\\n", " ").split("\n"):
            if line.startswith("\t"):
                for target in targets:
                    self.recipes[target].append(line)
            else:
                targets = self.read_line(line.partition("#")[0].strip(), targets, depth)
        return True

    def read_line(self, line: str, targets: list[str], depth: int) -> list[str]:
        """Read a line that is not part of a recipe. Return the targets that the next recipe lines belong to."""
        variable = _VARIABLE.fullmatch(line)
        if variable:
            self.assign(*variable.groups())
            return targets
        if line.startswith(("include ", "-include ")):
            for name in self.expand(line).split()[1:]:
                self.include(name, depth + 1)
            return targets
        rule = _RULE.fullmatch(line)
        if rule:
            return self.add_rule(*rule.groups())
        return targets

    def add_rule(self, names: str, prerequisites: str, recipe: str | None) -> list[str]:
        """Add `names: prerequisites; recipe`, and return its targets."""
        targets = self.expand(names).split()
        for target in targets:
            self.prerequisites.setdefault(target, []).extend(self.expand(prerequisites).split())
            self.recipes.setdefault(target, [])
            if recipe:
                self.recipes[target].append(recipe)
        return targets

    def assign(self, name: str, op: str, value: str) -> None:
        """`op` is what stands before the `=`."""
        if op == "?" and name in self.variables:
            return
        if op == "+":
            value = f"{self.variables.get(name, '')} {value}"
        elif op == "!":
            value = f"$(shell {value})"
        elif op.startswith(":"):  # It is expanded now, and must not be expanded again.
            value = self.expand(value).replace("$", "$$")
        self.variables[name] = value

    def expand(self, text: str, expanding: tuple[str, ...] = ()) -> str:
        """Replace the references to variables. `expanding` names those whose values this text is a part of."""
        check_depth(len(expanding))
        return _REFERENCE.sub(partial(self.expand_reference, expanding), text)

    def expand_reference(self, expanding: tuple[str, ...], reference: re.Match[str]) -> str:
        name = reference[1] or reference[2] or reference[3] or ""
        value = self.overrides.get(name, self.variables.get(name))
        self.state.scope.spend(0.1 + len(value or "") / 500)
        if name == "$":
            return "$"
        if name.startswith("shell "):  # The recipe's shell gets it as a command substitution.
            return f"$({self.expand(name.removeprefix('shell '), expanding)})"
        if value is None or name in expanding:
            return self.state.placeholders.add(reference[0])
        return self.expand(value, (*expanding, name))

    def default_goals(self) -> list[str]:
        named = self.variables.get(".DEFAULT_GOAL", "").split()
        ordinary = [target for target in self.prerequisites if target[0] != "." and "%" not in target]
        return named or ordinary[:1]

    def build(self, target: str, context: Context, index: int, depth: int = 0) -> None:
        """Follow the recipes of a target's prerequisites, and then its own."""
        check_depth(depth)
        if target in self.built:
            return
        self.built.add(target)
        rule, stem = self.rule_for(target)
        if MARK in target:
            self.state.mark_unread(index)
        prerequisites = [name.replace("%", stem) for name in self.prerequisites.get(rule, [])]
        for name in prerequisites:
            self.build(name, context, index, depth + 1)
        self.variables |= {"@": target, "*": stem, "<": "".join(prerequisites[:1]), "^": " ".join(prerequisites)}
        lines = [self.expand(line).lstrip("@-+ \t") for line in self.recipes.get(rule, [])]
        if ".ONESHELL" in self.prerequisites:
            lines = ["\n".join(lines)]
        for line in lines:
            run_in_new_shell(self.state, line, ("make", target), context, index)
        for line in self.recipes.get(rule, []):
            self.guess_function(line, context, index)

    def guess_function(self, line: str, context: Context, index: int) -> None:
        """A recipe line that is a function, such as `$(call NAME)`, is not worked out. Its text may hold commands."""
        function = re.match(_FUNCTION, line.lstrip("@-+ \t"))
        if function:
            called = self.expand(self.variables.get(function[1], ""))
            guess_from_text(self.state, re.sub(r"(?m)^\s*[@+-]", "", f"{called}\n{function[2]}"), context, index)

    def rule_for(self, target: str) -> tuple[str, str]:
        """The rule that makes a target, and what its `%` stands for."""
        if not self.recipes.get(target):
            self.state.scope.spend(len(self.prerequisites) / 50)
            for rule in self.prerequisites:
                head, percent, tail = rule.partition("%")
                if percent and (head or tail) and target.startswith(head) and target[len(head) :].endswith(tail):
                    return rule, target[len(head) : len(target) - len(tail)]
        return target, ""


def run_make(state: State, argv: list[str], context: Context, index: int) -> None:
    given = split_arguments("make", argv)
    context.print_unknown()
    if given.has(*_RUNS_NOTHING):
        return
    for folder in given.values("-C", "--directory"):
        state.change_folder(state.path(folder))
    build = partial(_build_goals, state, given, context, index)
    with_step_limit(state, index, partial(follow_call, state, ("make", state.scope.text(CWD)), argv, build))


def _build_goals(state: State, given: Arguments, context: Context, index: int) -> None:
    overrides, goals = {}, []
    for word in given.operands:
        name, equals, value = word.partition("=")
        if equals:
            overrides[name] = value
        elif not word.isdigit():  # A number is the value of `-j 4`.
            goals.append(word)
    makefile = Makefile(state, overrides)
    makefile.variables |= state.environment(context)
    names = given.values("-f", "--file", "--makefile") or _DEFAULT_FILES
    found_one = any(makefile.include(name) for name in names)
    if found_one and not makefile.prerequisites:  # There is a file, but no rule in it could be read.
        state.mark_unread(index)
    inner = context.replace(env=(*context.env, *overrides.items()))
    for goal in goals or makefile.default_goals():
        makefile.build(goal, inner, index)
