"""Parses a text, one statement at a time. What the grammar of bash refuses goes to `recovery`, so it never fails."""

from __future__ import annotations

from collections.abc import Iterator

from hookline.shell.bash.grammar import Grammar, plain_words, sequence
from hookline.shell.bash.syntax import Node, Part, ShellSyntaxError

__all__ = ["Parser", "plain_words"]


class Parser(Grammar):
    def script(self) -> Node:
        return sequence(list(self.statements()))

    def statements(self) -> Iterator[Node]:
        depth = self.depth
        while self.skip_lines():
            start, heredocs = self.pos, list(self.heredocs)
            try:
                node = self.statement()
            except ShellSyntaxError as error:
                from hookline.shell.bash.recovery import read_again

                self.heredocs, self.depth, self.open_substitutions = heredocs, depth, 0
                node = read_again(self, start, error)
            yield node

    def expansions_in(self, text: str) -> list[Part]:
        """A substitution in a heredoc may be zsh too."""
        error_count = len(self.errors)
        parts = super().expansions_in(text)
        if len(self.errors) == error_count:
            return parts
        from hookline.shell.bash.zsh import ZshParser

        del self.errors[error_count:]
        return self.for_text(ZshParser, text).expansions_in(text)
