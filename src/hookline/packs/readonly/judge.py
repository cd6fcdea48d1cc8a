"""Decides whether a whole line only reads."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

from hookline import Event, Verdict, allow, lazy
from hookline.packs.readonly import Options, options, programs, syntax
from hookline.packs.readonly.find import Find
from hookline.packs.readonly.options import Given
from hookline.packs.readonly.places import Places, is_secret, walk
from hookline.packs.readonly.programs import Program
from hookline.packs.readonly.refusal import NotApproved
from hookline.packs.readonly.scripts import LANGUAGES
from hookline.packs.readonly.searches import searched_files
from hookline.packs.readonly.surroundings import Surroundings
from hookline.packs.readonly.syntax import Step, Unknown, Wildcard, refuse_unknown, refuse_wildcards
from hookline.shell import Command, is_plain, join_path

if TYPE_CHECKING:
    from hookline.packs.readonly.repository import Repository

MAX_FOLDERS = 8  # that a command may be in, as each `cd` before it may have failed
MAX_ROUNDS = 100  # of a loop
MAX_CHECKS = 10_000  # of commands, in all the rounds of all the loops

_files_read_by_python = lazy("hookline.packs.readonly.python_code", "files_read")  # it imports ast, which is slow
_repository = lazy("hookline.packs.readonly.repository", "Repository")  # it imports subprocess, which is slow


def approve(settings: Options, event: Event) -> Verdict | None:
    if event.tool_kind != "shell" or event.shell_language != "posix":  # an MCP tool's line may run anywhere
        return None
    if event.source == "rule" or event.tool_input.get("dangerouslyDisableSandbox"):
        return None
    project = event.work_dir or event.project_dir
    if not why_not(event.command, event.cwd, project, settings, event.environment):
        return allow("It only reads.", commands=event.commands)
    filters = _filters(event, _Judge(project, settings, event.environment))
    if filters:
        return allow("The other commands only filter or print text.", commands=filters)
    return None


def _filters(event: Event, judge: "_Judge") -> list[Command]:
    """The commands that the pack adds to a user's own allow, as the `tail` in `make test | tail`.

    They open no file, since the other commands may change any. And they give no input to those commands.
    """
    try:
        steps = [step.expanded({}) for step in syntax.steps(event.command)]
    except NotApproved:
        return []
    if any(step.bodies for step in steps):
        return []
    if [tuple(step.words) for step in steps] != [command.argv for command in event.commands]:
        return []
    filters, others = [], []
    feeds_another = False
    for step, command in reversed(list(zip(steps, event.commands, strict=True))):
        feeds_another = feeds_another and step.after == "|"
        if not feeds_another and is_plain(command) and judge.is_filter(step, command.cwd or event.cwd):
            filters.append(command)
        else:
            others.append(command.program)
            feeds_another = True
    return filters if set(others) - {"cd"} else []


def why_not(line: str, cwd: str, project: str, settings: Options, environment: Mapping[str, str]) -> str:
    """Why the line cannot be approved. It is empty if it can."""
    try:
        _Judge(project, settings, environment).check_line(syntax.steps(line), cwd)
    except NotApproved as refusal:
        return str(refusal)
    except OSError as error:
        return f"{error.filename} could not be checked: {error.strerror}"
    return ""


class _Judge:
    def __init__(self, project: str, settings: Options, environment: Mapping[str, str]) -> None:
        self.places = Places(project, settings, environment)
        self.surroundings = Surroundings(environment, self.places.project)
        self.environment = environment
        self.github = settings.get("github", True)
        self.variables: dict[str, str] = {}
        self.checks = 0
        self.repository = cache(self._checked_repository)  # a loop may run git many times

    def is_filter(self, step: Step, cwd: str) -> bool:
        name, *words = step.words
        try:
            if name not in ("echo", "true"):
                if name not in programs.PROGRAMS or not step.reads_pipe:
                    return False
                program = programs.PROGRAMS[name]
                given = _read(program, words)
                if given.has("-r", "--recursive") and program.operands == "search":
                    return False
                if name == "rg" or (given.operands and program.operands != "text"):
                    return False
            self._check_step(step, None, cwd)
        except (NotApproved, OSError):
            return False
        return not step.inputs

    def check_line(self, steps: list[Step], cwd: str) -> None:
        current = {cwd}  # the folders that the next command may run in
        visited = {cwd}
        previous = None
        for written in steps:
            if written.before in (";", "||"):  # it also runs after a `cd` that failed or was skipped
                current = set(visited)
            step = self._check_written(written, previous, current)
            previous = step
            if step and step.words[0] == "cd":
                current = {self._destination(step, folder) for folder in current}
                visited |= current
            if len(visited) > MAX_FOLDERS:
                raise NotApproved("the line changes its folder too often")

    def _check_written(self, written: Step, previous: Step | None, folders: set[str]) -> Step | None:
        """Check a step in each folder that it may run in. If it is a plain command, returns it with its values."""
        self.checks += 1
        if self.checks > MAX_CHECKS:
            raise NotApproved(f"the line may run more than {MAX_CHECKS:,} commands")
        for word in written.words:
            for substitution in syntax.substitutions(word):
                self._check_substitution(substitution, folders)
        if syntax.is_assignment(written):
            self._assign(written)
            return None
        if written.bodies:
            for folder in folders:
                self._check_compound(written, folder)
            return None
        step = written.expanded(self.variables)
        for folder in folders:
            self._check_step(step, previous, folder)
        return step

    def _check_substitution(self, substitution: str, folders: set[str]) -> None:
        outside = self.variables
        for folder in folders:
            self.variables = dict(outside)  # it runs in a shell of its own
            self.check_line(syntax.steps(substitution[2:-1]), folder)
        self.variables = outside | {substitution: Unknown(substitution)}

    def _assign(self, step: Step) -> None:
        name, _, word = step.words[0].partition("=")
        syntax.check_variable_name(name, self.environment)
        if len(step.words) > 1 or step.inputs or step.before != ";" or step.after == "|":
            raise NotApproved(f"`{name}` is not set on its own, or may not be set at all")
        self.variables[name] = syntax.assigned_value(word, self.variables)
        refuse_wildcards([self.variables[name]])

    def _check_compound(self, compound: Step, cwd: str) -> None:
        """Check a loop or an `if`. Any part may run or not, so a variable that one sets is unknown in the rest."""
        self._check_files([syntax.value(word, self.variables) for word in compound.inputs], cwd)
        rounds = self._rounds(compound, cwd)
        known = dict(self.variables)
        for name in syntax.names_set_by(compound):
            syntax.check_variable_name(name, self.environment)
            if name in known:
                known[name] = Unknown(name)
        for loop_variables in rounds:
            for body in compound.bodies:
                self.variables = known | loop_variables
                self._check_body(body, cwd)
        self.variables = known

    def _check_body(self, body: list[Step], cwd: str) -> None:
        previous = None
        for written in body:
            previous = self._check_written(written, previous, {cwd})
            if previous and previous.words[0] == "cd":
                raise NotApproved("`cd` in a loop or an `if` is not on the list")

    def _rounds(self, compound: Step, cwd: str) -> list[dict[str, str]]:
        """The values of the loop's variables in each round."""
        names = syntax.loop_variables(compound)
        if compound.words[0] == "while":
            self.surroundings.check_name("read", cwd)
            if self.surroundings.alias_options("read"):
                raise NotApproved("`read` is an alias in your shell")
        if compound.words[0] != "for":
            return [{name: Unknown(name) for name in names}]
        values: list[str] = []
        for word in (syntax.value(word, self.variables) for word in compound.words[3:]):
            matches = list(self.places.values(word, cwd))
            if isinstance(word, Wildcard):
                self._check_names(matches, cwd)
            values += [word, *matches[1:]]
        if not 0 < len(values) <= MAX_ROUNDS:
            raise NotApproved(f"a loop must have from 1 to {MAX_ROUNDS} rounds")
        return [{names[0]: value} for value in values]

    def _destination(self, step: Step, cwd: str) -> str:
        if step.before in ("|", "||") or step.after == "|" or len(step.words) != 2:
            raise NotApproved("it is not certain where `cd` leads")
        return self._folder(step.words[1], cwd)

    def _folder(self, word: str, cwd: str) -> str:
        folder = os.path.normpath(join_path(cwd, word))
        # After a link, `..` means one thing to the shell and another to the system.
        is_certain = self.places.inside(folder) == os.path.realpath(join_path(cwd, word))
        if not is_certain or not word or word.startswith(("-", "+")) or isinstance(word, Wildcard):
            raise NotApproved(f"it is not certain which folder `{word}` is")
        return folder

    def _check_step(self, step: Step, previous: Step | None, cwd: str) -> None:
        name, *words = step.words
        name = _without_system_folder(name)
        if name != "cd":
            self.places.inside(cwd)
        if name not in programs.TAKE_ANY_TEXT:
            refuse_unknown(words)
        self._check_files(step.inputs, cwd)
        self.surroundings.check_name(name, cwd)
        for added in ([], *self.surroundings.alias_options(name)):
            if name == "xargs":
                self._check_xargs([*added, *words], previous if step.reads_pipe else None, cwd)
            else:
                self._check_command(name, [*added, *words], cwd, step.reads_pipe)

    def _check_command(self, name: str, words: list[str], cwd: str, is_piped: bool) -> None:
        if name == "cd":
            refuse_wildcards(words)
        elif name in ("echo", "basename", "dirname"):
            self._check_names([word for word in words if isinstance(word, Wildcard)], cwd)
        elif name in ("test", "["):
            self._check_test(words[:-1] if name == "[" else words, cwd)
        elif name == "find":
            self._check_find(words, cwd)
        elif name == "python3" and words[:2] == ["-m", "json.tool"]:
            self.surroundings.check_python(cwd)
            self._check_files(_read(programs.JSON_TOOL, words[2:]).operands, cwd)
        elif name == "python3" and words[:1] == ["-c"] and len(words) == 2:
            refuse_wildcards(words)
            self.surroundings.check_python(cwd)
            self._check_files(_files_read_by_python(words[1]), cwd)
        elif _asks_about_itself(name, words):
            return
        elif name == "bash" and len(words) == 2 and words[0] == "-n" and re.fullmatch(r"[\w./][\w./-]*", words[1]):
            self._check_script_file(words[1], cwd)
        elif name == "gofmt":
            self._check_gofmt(words, cwd)
        elif name == "git":
            self._check_git(words, cwd)
        elif name == "gh" and self.github:
            self._check_gh(words)
        elif name in programs.PROGRAMS:
            self._check_program(name, words, cwd, is_piped)
        else:
            raise NotApproved(f"`{name}` is not on the list")

    def _check_program(self, name: str, words: list[str], cwd: str, is_piped: bool) -> None:
        program = programs.PROGRAMS[name]
        given = _read(program, words)
        if name == "ls" and not given.has("-R", "--recursive"):
            self._check_listed([*given.operands, *given.late_words], cwd)
        elif program.operands == "names":
            self._check_names([*given.operands, *given.late_words], cwd)
        elif program.operands == "files":
            self._check_files([*given.operands, *given.late_words], cwd, reads_folders=name == "diff")
        elif program.operands == "search":
            self._check_search(name, given, cwd, is_piped)

    def _check_names(self, words: Sequence[str], cwd: str) -> None:
        for word in words:
            for path in self.places.paths(word, cwd):
                self.places.inside(path)

    def _check_listed(self, words: Sequence[str], cwd: str) -> None:
        """The names that are shown are only those of these paths, and of what is directly in them."""
        for word in words:
            for path in self.places.paths(word, cwd):
                self.places.check_listing(path)

    def _check_script_file(self, word: str, cwd: str) -> None:
        """`bash -n` only parses the file. If a bare name is not in the current folder, it looks on the PATH."""
        if "/" not in word and not os.path.isfile(join_path(cwd, word)):
            raise NotApproved(f"there is no file {word}")
        self._check_files([word], cwd)

    def _check_files(self, words: Sequence[str], cwd: str, reads_folders: bool = False) -> None:
        refuse_unknown(words)
        for word in filter(None, words):
            for path in self.places.paths(word, cwd):
                self.places.check_contents(path)
                if reads_folders and os.path.isdir(path):
                    raise NotApproved(f"{path} is a folder")

    def _check_search(self, name: str, given: Given, cwd: str, is_piped: bool) -> None:
        self._check_files([str(word) for word in given.late_words], cwd, reads_folders=True)
        if given.has("--files"):
            self._check_names(given.operands, cwd)
            return
        is_recursive = name == "rg" or given.has("-r", "--recursive")
        reads_pipe = is_piped and name == "rg"
        words = given.operands
        # A shell can be set to drop a wildcard that matches nothing.
        may_have_none = all(
            isinstance(word, Wildcard) and len(list(self.places.paths(word, cwd))) == 1 for word in words
        )
        if may_have_none and not reads_pipe:
            words = [*words, "."]
        for word in words:
            for path in self.places.paths(word, cwd):
                self.places.check_contents(path)
                if is_recursive and os.path.isdir(path):
                    for file in searched_files(name, given, self.places.inside(path)):
                        if self.places.holds_secret(file):
                            raise NotApproved(f"the search would read {file}, which may hold secrets")

    def _check_gofmt(self, words: list[str], cwd: str) -> None:
        for word in _read(programs.PROGRAMS["gofmt"], words).operands:
            for path in self.places.paths(word, cwd):
                self.places.check_contents(path)
                for entry in walk(path) if os.path.isdir(path) else ():
                    if entry.name.endswith(".go"):
                        self.places.check_contents(entry.path)

    def _check_test(self, words: list[str], cwd: str) -> None:
        refuse_wildcards(words)
        if words[:1] == ["!"]:
            words = words[1:]
        if len(words) == 2 and words[0] in programs.FILE_TESTS.split():
            refuse_unknown(words)
            self._check_listed(words[1:], cwd)
        elif len(words) not in (2, 3) or words[-2] not in programs.TEXT_TESTS[len(words) - 1].split():
            raise NotApproved("only a test of one file, or one comparison, is on the list")

    def _check_find(self, words: list[str], cwd: str) -> None:
        find = Find(words)
        self._check_names(find.folders, cwd)
        if find.command:
            self._check_reader(find.command, cwd)
            find.check_found_files(self.places, cwd)

    def _check_xargs(self, words: list[str], source: Step | None, cwd: str) -> None:
        if " ".join(words) in programs.HARMLESS_XARGS and all(word.split() == [word] for word in words):
            self.surroundings.check_name(next((word for word in words if word.isalpha()), "echo"), cwd)
            return
        # With `2>&1`, the words of an error message would be taken for files.
        if not source or _without_system_folder(source.words[0]) != "find" or "2>&1" in source.discards:
            raise NotApproved("`xargs` is on the list only straight after `find`")
        if self.surroundings.alias_options("find"):
            raise NotApproved("`find` is an alias in your shell")
        flags = list(takewhile(lambda word: word in ("-0", "-r"), words))
        self._check_reader(words[len(flags) :], cwd)
        find = Find(source.words[1:])
        find.check_prints_only_names(with_nulls="-0" in flags)
        find.check_found_files(self.places, cwd)

    def _check_reader(self, words: list[str], cwd: str) -> None:
        """A command to which `find` or `xargs` adds the names of files."""
        name = _without_system_folder(words[0]) if words else ""
        if name not in programs.FILE_READERS:
            raise NotApproved(f"`{name}` is not on the list for `xargs` and `find -exec`")
        if _read(programs.PROGRAMS[name], words[1:]).has("-r", "--recursive"):
            raise NotApproved("a search of each folder that is found is not on the list")
        self.surroundings.check_name(name, cwd)
        self._check_program(name, words[1:], cwd, is_piped=False)

    def _check_git(self, words: list[str], cwd: str) -> None:
        while len(words) > 1 and words[0] in ("-C", "--no-pager", "-P"):
            if words[0] == "-C":
                cwd, words = self._folder(words[1], os.path.realpath(cwd)), words[1:]
            words = words[1:]
        subcommand, program, words = _subcommand("git", programs.GIT, words)
        given = _read(program, words)
        if any(re.search(r"%[-+ ]?G|signature", value) for value in given.values("--format", "--pretty", "--sort")):
            raise NotApproved("to show a signature, git runs another program")
        if not os.path.lexists(cwd):  # the `cd` fails, or `git -C` does
            return
        if not os.path.isdir(cwd):
            raise NotApproved(f"{cwd} is not a folder")
        repository = self.repository(os.path.realpath(cwd), subcommand in ("status", "diff", "diff-index"))
        if subcommand.startswith("remote"):
            repository.check_remotes_have_no_password()
        if program.operands == "text":
            return
        for word in given.operands:
            for value in self.places.values(word, cwd):
                path = join_path(cwd, value)
                repository.check_holds(value, self.places.inside(path))
                if program.operands == "revisions":
                    self.places.check_contents(path)
            if program.operands == "revisions":  # as in `HEAD:.env` and `:(top).env`
                self.places.check_contents(join_path(cwd, re.split(r"[:)]/?", word)[-1]))

    def _checked_repository(self, folder: str, reads_work_tree: bool) -> "Repository":
        repository: Repository = _repository(folder, self.environment)
        repository.check_is_known(self.places)
        repository.check_runs_nothing(reads_work_tree)
        return repository

    def _check_gh(self, words: list[str]) -> None:
        given = _read(*_subcommand("gh", programs.GH, words)[1:])
        if any(method != "GET" for method in given.values("-X", "--method")):
            raise NotApproved("only GET requests are on the list")
        if not all(re.fullmatch(r"[\w.-]+/[\w.-]+", name) for name in given.values("-R", "--repo")):
            raise NotApproved("the repository may be on another host")
        for script in given.values("-q", "--jq"):
            _check_script("jq", script)
        for operand in given.operands:
            if "/contents/" in operand and is_secret("/" + operand.partition("?")[0].strip("/")):
                raise NotApproved(f"{operand} may hold secrets")


def _without_system_folder(name: str) -> str:
    """`/usr/bin/grep` is `grep`. But `/usr/bin/cd` does not change the shell's folder."""
    folder, _, program = name.rpartition("/")
    return program if folder in ("/bin", "/usr/bin") and program != "cd" else name


def _asks_about_itself(name: str, words: list[str]) -> bool:
    if name in programs.PROGRAMS:
        return words in (["--help"], ["--version"])
    return name in programs.TELL_VERSION and words == ["--version"]


def _subcommand(name: str, table: Mapping[str, Program], words: list[str]) -> tuple[str, Program, list[str]]:
    """Its name, its row, and the words after it."""
    for length in (2, 1):
        subcommand = " ".join(words[:length])
        if subcommand in table and subcommand.split() == words[:length]:
            return subcommand, table[subcommand]._replace(mixes=True), words[length:]
    raise NotApproved(f"`{' '.join([name, *words[:2]])}` is not on the list")


def _read(program: Program, words: list[str]) -> Given:
    """Check all that the program's row says of the words. The script is taken out of the operands."""
    given = options.split(program, words)
    if program.script and not given.has("--files"):
        scripts = given.values("-e", "--regexp") if program.script != "jq" else []
        if not scripts and given.operands:
            scripts = [given.operands.pop(0)]
        for script in scripts:
            _check_script(program.script, script)
    operands = given.operands
    if program.operands == "text" or program.most:
        refuse_wildcards(operands)
    if operands and (program.operands == "none" or len(operands) > (program.most or len(operands))):
        raise NotApproved(f"the operand `{operands[-1]}` is one too many")
    if operands and program.needs and not given.has(*program.needs.split()):
        raise NotApproved(f"without {program.needs.split()[-1]}, `{operands[0]}` would be created")
    for operand in operands:
        if not re.fullmatch(program.pattern, operand):
            raise NotApproved(f"the operand `{operand}` is not on the list")
    return given


def _check_script(language: str, script: str) -> None:
    refuse_wildcards([script])
    refuse_unknown([script])
    if not LANGUAGES[language](script):
        raise NotApproved(f"the {language} script `{script}` is not on the list")
