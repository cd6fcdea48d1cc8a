"""Follows the recipes of a simple Makefile. Every target is taken to be out of date, and every conditional true."""

from __future__ import annotations

import re
from functools import partial

from .holes import MARK, UNSEEN
from .options import split
from .scope import CWD
from .scripts import load, once, shell_text, with_files, within_bounds
from .state import Context, State
from .syntax import check_depth

_VARIABLE = re.compile(r"(?:(?:export|override)\s+)*([\w.-]+)\s*([?+!]|:{0,3})=\s*(.*)")
_RULE = re.compile(r"([^:=]+)::?(?![:=])([^;]*)(?:;(.*))?")
_REFERENCE = re.compile(r"\$(?:\(((?:[^()]|\([^()]*\))*+)\)|\{([^{}]*)}|(.))")
_INERT = ("-n", "-q", "-t", "-v", "-h", "--dry-run", "--just-print", "--question", "--version", "--help")


class Makefile:
    def __init__(self, state: State, overrides: dict[str, str]) -> None:
        self.state, self.overrides = state, overrides
        self.variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": state.scope.text(CWD) or UNSEEN}
        self.needs: dict[str, list[str]] = {}
        self.recipes: dict[str, list[str]] = {}
        self.done: set[str] = set()

    def include(self, name: str, depth: int = 0) -> bool:
        """Read a file's rules, if it exists."""
        check_depth(depth)
        text = load(self.state, self.state.path(name))
        if text is None:
            return False
        text = with_files(self.state, text)
        self.state.texts.append(text)
        self.state.scope.spend(len(text) / 200)
        targets: list[str] = []
        for line in text.replace("\\\n", " ").split("\n"):
            if line.startswith("\t"):
                for target in targets:
                    self.recipes[target].append(line)
                continue
            line = line.partition("#")[0].strip()
            if variable := _VARIABLE.fullmatch(line):
                self.assign(*variable.groups())
            elif line.startswith(("include ", "-include ")):
                for included in self.expand(line).split()[1:]:
                    self.include(included, depth + 1)
            elif rule := _RULE.fullmatch(line):
                targets = self.expand(rule[1]).split()
                for target in targets:
                    self.needs.setdefault(target, []).extend(self.expand(rule[2]).split())
                    self.recipes.setdefault(target, []).extend(filter(None, [rule[3]]))
        return True

    def assign(self, name: str, op: str, value: str) -> None:
        if op == "+":
            value = f"{self.variables.get(name, '')} {value}"
        elif op.startswith(":"):
            value = self.expand(value).replace("$", "$$")
        if op != "?" or name not in self.variables:
            self.variables[name] = f"$(shell {value})" if op == "!" else value

    def expand(self, text: str, active: tuple[str, ...] = ()) -> str:
        def value(found: re.Match[str]) -> str:
            name = found[1] or found[2] or found[3] or ""
            known = self.overrides.get(name, self.variables.get(name))
            self.state.scope.spend(0.1 + len(known or "") / 500)
            if name == "$":
                return "$"
            if name.startswith("shell "):
                return f"$({self.expand(name[6:], active)})"
            if known is None or name in active:
                return self.state.holes.new(found[0])
            return self.expand(known, (*active, name))

        check_depth(len(active))
        return _REFERENCE.sub(value, text)

    def build(self, target: str, context: Context, place: int, depth: int = 0) -> None:
        check_depth(depth)
        if target in self.done:
            return
        self.done.add(target)
        rule, stem = self.rule_for(target)
        if MARK in target:
            self.state.mark_unread(place)
        needs = [need.replace("%", stem) for need in self.needs.get(rule, [])]
        for need in needs:
            self.build(need, context, place, depth + 1)
        self.variables |= {"@": target, "*": stem, "<": "".join(needs[:1]), "^": " ".join(needs)}
        lines = [self.expand(line).lstrip("@-+ \t") for line in self.recipes.get(rule, [])]
        for line in ["\n".join(lines)] if ".ONESHELL" in self.needs else lines:
            shell_text(self.state, line, ("make", target), context, place)

    def rule_for(self, target: str) -> tuple[str, str]:
        """The rule that makes a target, and what its `%` stands for."""
        if not self.recipes.get(target):
            self.state.scope.spend(len(self.needs) / 50)
            for rule in self.needs:
                head, percent, tail = rule.partition("%")
                if percent and (head or tail) and target.startswith(head) and target[len(head) :].endswith(tail):
                    return rule, target[len(head) : len(target) - len(tail)]
        return target, ""


def run_make(state: State, argv: list[str], context: Context, place: int) -> None:
    found = split("make", argv)
    context.print_unknown()
    if found.has(*_INERT):
        return
    for folder in found.values("-C", "--directory"):
        state.enter(state.path(folder))
    overrides = {name: value for name, equals, value in (word.partition("=") for word in found.operands) if equals}
    goals = [word for word in found.operands if "=" not in word and not word.isdigit()]  # `-j 4`

    def follow() -> None:
        makefile = Makefile(state, overrides)
        makefile.variables |= state.environment(context)
        names = found.values("-f", "--file", "--makefile") or ["GNUmakefile", "makefile", "Makefile"]
        if any(makefile.include(name) for name in names) and not makefile.needs:
            state.mark_unread(place)
        default = makefile.variables.get(".DEFAULT_GOAL", "").split()
        first = [target for target in makefile.needs if target[0] != "." and "%" not in target][:1]
        for goal in goals or default or first:
            makefile.build(goal, context.but(env=(*context.env, *overrides.items())), place)

    within_bounds(state, place, partial(once, state, ("make", state.scope.text(CWD)), argv, follow))
