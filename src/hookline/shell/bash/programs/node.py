"""Finds the calls of `execSync`, `spawn` and the like in a JavaScript program."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from hookline.shell.bash.escapes import unescape
from hookline.shell.bash.placeholders import UNKNOWN_TEXT
from hookline.shell.bash.programs.subprocesses import Findings, Program, Subprocess, TooMuchWork

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_FUNCTION = r"(?:exec|execFile|spawn|execa|execaCommand)(?:Sync)?"
# `{execSync: run}`, `{execSync as run}`, and `run = cp.execSync` or `run = util.promisify(exec)`.
_ALIAS = (
    rf"\b{_FUNCTION}(?:\s*:|\s+as\s)\s*(\w+)"
    rf"|\b(\w++)\s*=\s*[\w.:'\"()]{{0,80}}?\b{_FUNCTION}\)?[ \t]*(?:[;,\n]|$)"
)
_REGEX = r"(?<=[(,=:!&|?;{\n])[ \t]*/(?![*/])(?:[^/\\\n\[]|\\.|\[(?:[^]\\\n]|\\.)*+])++/\w*(?:\.exec)?"
_TOKEN = rf"(?s)//[^\n]*|/\*.*?(?:\*/|$)|{_STRING}|{_REGEX}|[\w$]+|=>|&&|\|\||\.\.\.|\S"
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
# After one of these, the rest of a statement may not run.
_CONDITIONAL = ("if", "else", "for", "while", "catch", "case", "function", "class", "=>", "&&", "||", "?")
_DECLARATIONS = ("const", "let", "var")
_MAX_DEPTH = 6  # Of variables and functions that refer to others.
_MAX_EXPRESSION_TOKENS = 400
_MAX_LENGTH = 10_000
_MAX_OTHER_VALUES = 32
_MAX_FOLLOWED_CALLS = 200
_MAX_STEPS = 1_000_000

_Value = str | tuple[str, ...]
_Span = range
"""The positions of some tokens."""


def read_node(program: Program) -> Findings:
    texts = [text for _, text in program.modules.values()]
    reader = _Reader("\n;".join([*texts, program.text]), program.path)
    reader.read(range(len(reader.tokens)), reader.constants, is_sure=True, depth=0)
    reader.read_other_functions()
    return Findings(list(dict.fromkeys(reader.found)))


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        matches = [found for found in re.finditer(_TOKEN, text) if not found[0].startswith(("//", "/*"))]
        self.tokens = [found[0] for found in matches]
        gaps = [text[before.end() : after.start()] for before, after in pairwise(matches)]
        self.starts_line = ["\n" in gap for gap in ("", *gaps)]
        self.closing = _closing_brackets(self.tokens)
        self.opening = {end: start for start, end in self.closing.items()}
        self.aliases = {renamed or assigned for renamed, assigned in re.findall(_ALIAS, text)}
        self.constants: dict[str, _Value] = {"__dirname": posixpath.dirname(path) or UNKNOWN_TEXT}
        self.functions: dict[str, tuple[list[str], _Span]] = {}  # The parameters and the body of each.
        self.definitions: dict[int, int] = {}  # Where each function's definition starts and ends.
        self.called: set[str] = set()
        self.other_values: dict[str, list[_Value]] = {}
        self.followed_calls = 0
        self.steps = 0
        self.found: list[Subprocess] = []
        for position in range(len(self.tokens)):
            self._note_function(position)

    def _token(self, position: int) -> str:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise TooMuchWork
        if 0 <= position < len(self.tokens):
            return self.tokens[position]
        return ""

    def _note_function(self, position: int) -> None:
        """`function run(a) {…}`, `const run = (a) => …` or `const run = a => …`."""
        name, start = self._token(position + 1), position + 2
        if self.tokens[position] in _DECLARATIONS and self._token(start) == "=":
            start += 1
            while self._token(start) in ("async", "function"):
                start += 1
        elif self.tokens[position] != "function":
            return
        body = self._function_body(start)
        if body is not None:
            self.functions[name] = self._parameters(start), body
            self.definitions[position] = body.stop

    def _function_body(self, parameters: int) -> _Span | None:
        start = self._skip(parameters)
        if self._token(start) == ":":  # The return type, in TypeScript.
            while self._token(start) not in ("{", "=>", ";", ""):
                start += 1
        if self._token(start) == "=>":
            start += 1
        elif self._token(start) != "{" or self._token(parameters) != "(":
            return None
        if self._token(start) == "{":
            return range(start + 1, self._skip(start) - 1)
        return self._expression(start)

    def _parameters(self, start: int) -> list[str]:
        if self._token(start) != "(":
            return [self._token(start)]
        names = []
        for item in self._items(start):
            name = self._token(item.start)
            if name == "...":
                name += self._token(item.start + 1)
            names.append(name)
        return names

    def _skip(self, position: int) -> int:
        """The position after this token, or after the bracket that closes it."""
        return self.closing.get(position, position) + 1

    def _expression(self, start: int) -> _Span:
        """The tokens up to the end of the expression that starts here."""
        position = start
        while self._token(position) not in ("", ",", ";", ")", "]", "}"):
            if position > start and self.starts_line[position] and "+" not in self.tokens[position - 1 : position + 1]:
                break
            position = self._skip(position)
        return range(start, position)

    def _items(self, opening: int) -> list[_Span]:
        """The parts between the commas in a pair of brackets."""
        return self._split(range(opening + 1, self._skip(opening) - 1), ",")

    def _split(self, span: _Span, separator: str) -> list[_Span]:
        parts = []
        start = position = span.start
        while position < span.stop:
            if self._token(position) == separator:
                parts.append(range(start, position))
                start = position + 1
            position = self._skip(position)
        return [part for part in (*parts, range(start, span.stop)) if part]

    def read(self, span: _Span, variables: dict[str, _Value], is_sure: bool, depth: int) -> None:
        """Follow statements. Within a block, only the statements of a `try` count as sure."""
        unsure_until = -1
        position = span.start
        while position < span.stop:
            token = self.tokens[position]
            if position in self.definitions:
                position = self.definitions[position]
                continue
            if token in _CONDITIONAL:
                unsure_until = max(unsure_until, self._statement_end(position + 1))
            elif token == "{" and self._token(position - 1) not in ("try", "finally"):
                unsure_until = max(unsure_until, self.closing.get(position, position))
            elif (token == "return" and position < unsure_until) or (
                token == "exit" and self._token(position + 2) in ("0", ")")
            ):
                is_sure = False
            self._read_token(position, variables, is_sure and position >= unsure_until, depth)
            position += 1

    def _statement_end(self, start: int) -> int:
        if self._token(start) == "(":  # The condition. The statement may start on the next line.
            start = self._skip(start)
        return self._expression(start).stop

    def _read_token(self, position: int, variables: dict[str, _Value], is_sure: bool, depth: int) -> None:
        token, following = self.tokens[position], self._token(position + 1)
        if following == "=" and self._token(position + 2) != "=":
            self._assign(position, variables, is_sure)
        elif token == "of" and self._token(position - 2) in _DECLARATIONS:
            self._loop(self._token(position - 1), self._expression(position + 1), variables)
        elif following == "(" and token in ("forEach", "map") and self._token(position - 1) == ".":
            start = self.opening.get(position - 2, position - 2)
            self._loop("".join(self._parameters(position + 2)[:1]), range(start, position - 1), variables)
        elif following == "(" and self._token(position - 1) == "." and token == "push":
            self._push(position, variables, is_sure)
        elif following == "(" and token in self.functions and not self._is_library_call(position):
            call = partial(self._call_function, token, self._items(position + 1), depth=depth)
            self._call_with_each_value(call, position + 1, variables, is_sure)
        elif following == "(" and (token in self.aliases or re.fullmatch(_FUNCTION, token)):
            call = partial(self._start_command, self._items(position + 1))
            self._call_with_each_value(call, position + 1, variables, is_sure)
        elif token == "$" and following.startswith("`"):  # zx, execa and Bun
            self.found.append(Subprocess(self._string(following, variables), None, is_sure))

    def _assign(self, position: int, variables: dict[str, _Value], is_sure: bool) -> None:
        """A variable that may or may not get a new value keeps its old one too, in `other_values`."""
        value = self._value(self._expression(position + 2), variables)
        name = self.tokens[position]
        if name in variables and not is_sure and self._token(position - 1) not in _DECLARATIONS:
            self.other_values.setdefault(name, []).append(variables[name])
        variables[name] = value

    def _loop(self, name: str, array: _Span, variables: dict[str, _Value]) -> None:
        values = self._value(array, variables)
        variables[name] = UNKNOWN_TEXT
        if isinstance(values, tuple):
            self.other_values[name] = list(values)

    def _is_library_call(self, position: int) -> bool:
        """As in `const exec = (line) => child.exec(line)`."""
        return self._token(position - 1) == "." and bool(re.fullmatch(_FUNCTION, self._token(position)))

    def _push(self, position: int, variables: dict[str, _Value], is_sure: bool) -> None:
        name = self._token(position - 2)
        old = (self.constants | variables).get(name)
        if not isinstance(old, tuple):
            return
        if not is_sure:
            self.other_values.setdefault(name, []).append(old)
        variables[name] = old + self._array(position + 1, variables)

    def _call_function(
        self, name: str, arguments: list[_Span], variables: dict[str, _Value], is_sure: bool, depth: int
    ) -> None:
        self.followed_calls += 1
        if depth >= _MAX_DEPTH or self.followed_calls > _MAX_FOLLOWED_CALLS:
            self.called.discard(name)
            return
        self.called.add(name)
        parameters, body = self.functions[name]
        values = [self._value(argument, variables) for argument in arguments]
        inner: dict[str, _Value] = dict.fromkeys(parameters, UNKNOWN_TEXT)
        for position, (parameter, value) in enumerate(zip(parameters, values, strict=False)):
            inner[parameter] = value
            if parameter.startswith("..."):
                inner[parameter.removeprefix("...")] = tuple(map(_text, values[position:]))
        self.read(body, inner, is_sure, depth + 1)

    def read_other_functions(self) -> None:
        """A function that is not called by its name may be a callback."""
        for name, (parameters, body) in self.functions.items():
            if name not in self.called:
                self.read(body, dict.fromkeys(parameters, UNKNOWN_TEXT), is_sure=False, depth=1)

    def _call_with_each_value(
        self, call: Callable[[dict[str, _Value], bool], None], opening: int, variables: dict[str, _Value], is_sure: bool
    ) -> None:
        """`opening` is the position of the bracket before the call's arguments."""
        text = " ".join(self.tokens[opening : self._skip(opening)][:_MAX_EXPRESSION_TOKENS])
        doubtful = [name for name in dict.fromkeys(re.findall(r"\w+", text)) if name in self.other_values]
        call(variables, is_sure and not doubtful)
        for name in doubtful:
            for value in self.other_values[name][:_MAX_OTHER_VALUES]:
                call(variables | {name: value}, False)

    def _start_command(self, arguments: list[_Span], variables: dict[str, _Value], is_sure: bool) -> None:
        values = [self._value(argument, variables) for argument in arguments[:2]]
        if not values:
            return
        command: _Value = _text(values[0])
        if values[1:] and isinstance(values[1], tuple):
            command = (_text(values[0]), *values[1])
        elif values[1:] == [UNKNOWN_TEXT] and " " not in command and self.tokens[arguments[1].start] != "{":
            command = (_text(values[0]), UNKNOWN_TEXT)
        if command == UNKNOWN_TEXT:  # It may be the `exec` of a regular expression.
            return
        self.found.append(Subprocess(command, self._folder(arguments[-1], variables), is_sure))

    def _folder(self, options: _Span, variables: dict[str, _Value]) -> str | None:
        if self.tokens[options.start] != "{":
            return None
        for item in self._items(options.start):
            if self.tokens[item.start] == "cwd":
                return _text(self._value(item[2:] or item, variables))
        return None

    def _value(self, span: _Span, variables: dict[str, _Value]) -> _Value:
        """The string or the array that an expression gives, with a placeholder for each part that is not known."""
        if not span or len(span) > _MAX_EXPRESSION_TOKENS:
            return UNKNOWN_TEXT
        terms = [self._term(term, variables) for term in self._split(span, "+")]
        if len(terms) == 1:
            return terms[0]
        return "".join(map(_text, terms))[:_MAX_LENGTH] or UNKNOWN_TEXT

    def _term(self, span: _Span, variables: dict[str, _Value]) -> _Value:
        tokens = self.tokens[span.start : span.stop]
        if len(tokens) == 1 and len(tokens[0]) > 1 and tokens[0][0] in "'\"`":
            return self._string(tokens[0], variables)
        if len(tokens) == 1:
            return variables.get(tokens[0]) or self.constants.get(tokens[0], UNKNOWN_TEXT)
        if tokens[:1] == ["["] and self.closing.get(span.start) == span.stop - 1:
            return self._array(span.start, variables)
        if tokens[:4] in (["path", ".", "join", "("], ["path", ".", "resolve", "("]):
            return posixpath.join("", *self._array(span.start + 3, variables))
        if tokens == ["process", ".", "execPath"]:
            return "node"
        return UNKNOWN_TEXT

    def _array(self, opening: int, variables: dict[str, _Value]) -> tuple[str, ...]:
        words: list[str] = []
        for item in self._items(opening):
            if self.tokens[item.start] != "...":
                words.append(_text(self._value(item, variables)))
                continue
            value = self._value(item[1:], variables)
            words += value if isinstance(value, tuple) else [UNKNOWN_TEXT]
        return tuple(words[:_MAX_EXPRESSION_TOKENS])

    def _string(self, token: str, variables: dict[str, _Value]) -> str:
        if token[0] != "`":
            return unescape(token[1:-1])
        known = self.constants | variables
        text = ""
        for position, piece in enumerate(re.split(r"\$\{([^{}]*)}", token[1:-1])):
            is_expression = position % 2
            if is_expression:
                text += _text(known.get(piece.strip(), UNKNOWN_TEXT))
            else:
                text += unescape(piece)
        return text[:_MAX_LENGTH]


def _closing_brackets(tokens: list[str]) -> dict[int, int]:
    """The position of the bracket that closes each opening one."""
    closing = {}
    open_positions: list[int] = []
    for position, token in enumerate(tokens):
        if token in _BRACKETS:
            open_positions.append(position)
        elif open_positions and token == _BRACKETS[tokens[open_positions[-1]]]:
            closing[open_positions.pop()] = position
    return closing


def _text(value: _Value) -> str:
    if isinstance(value, str):
        return value
    return UNKNOWN_TEXT
