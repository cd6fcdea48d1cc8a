"""Decides whether a whole line only reads."""

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatch

from hookline import Event, Verdict, allow, is_inside, lazy
from hookline.packs.readonly import Options, options, programs, syntax
from hookline.packs.readonly.options import Given
from hookline.packs.readonly.places import Places
from hookline.packs.readonly.programs import Program
from hookline.packs.readonly.refusal import NotApproved
from hookline.packs.readonly.scripts import LANGUAGES
from hookline.packs.readonly.surroundings import Surroundings
from hookline.packs.readonly.syntax import Step, Wildcard

MAX_FOLDERS = 8  # that a command may be in, as each `cd` before it may have failed

_repository = lazy("hookline.packs.readonly.repository", "Repository")  # it imports subprocess, which is slow


def approve(settings: Options, event: Event) -> Verdict | None:
    if event.tool_kind != "shell" or event.shell_language != "posix":  # an MCP tool's line may run anywhere
        return None
    if event.source == "rule" or event.tool_input.get("dangerouslyDisableSandbox"):
        return None
    if why_not(event.command, event.cwd, event.work_dir or event.project_dir, settings, event.environment):
        return None
    return allow("It only reads.")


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
        self.places = Places(project, settings.get("folders", ()))
        self.surroundings = Surroundings(environment, self.places.project)
        self.environment = environment
        self.github = settings.get("github", True)

    def check_line(self, steps: list[Step], cwd: str) -> None:
        current = {cwd}  # the folders that the next command may run in
        visited = {cwd}
        for step in steps:
            if step.before in (";", "||"):  # it also runs after a `cd` that failed or was skipped
                current = set(visited)
            for folder in current:
                self._check_step(step, folder)
            if step.words[0] == "cd":
                current = {self._destination(step, folder) for folder in current}
                visited |= current
            if len(visited) > MAX_FOLDERS:
                raise NotApproved("the line changes its folder too often")

    def _destination(self, step: Step, cwd: str) -> str:
        if step.before in ("|", "||") or step.after == "|" or len(step.words) != 2:
            raise NotApproved("it is not certain where `cd` leads")
        return self._folder(step.words[1], cwd)

    def _folder(self, word: str, cwd: str) -> str:
        folder = os.path.normpath(os.path.join(cwd, word))
        # After a link, `..` means one thing to the shell and another to the system.
        is_certain = self.places.inside(folder) == os.path.realpath(os.path.join(cwd, word))
        if not is_certain or not word or word.startswith(("-", "+")) or isinstance(word, Wildcard):
            raise NotApproved(f"it is not certain which folder `{word}` is")
        return folder

    def _check_step(self, step: Step, cwd: str) -> None:
        name, *words = step.words
        if name != "cd":
            self.places.inside(cwd)
        for word in step.inputs:
            self._check_files([word], cwd)
        self.surroundings.check_name(name, cwd)
        for added in ([], *self.surroundings.alias_options(name)):
            self._check_command(name, [*added, *words], cwd, is_piped=step.before == "|")

    def _check_command(self, name: str, words: list[str], cwd: str, is_piped: bool) -> None:
        if name in ("cd", "echo"):
            _refuse_wildcards(words)
        elif name in ("test", "["):
            self._check_test(words[:-1] if name == "[" else words, cwd)
        elif name == "find":
            self._check_find(words, cwd)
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
        if program.operands == "names":
            self._check_names([*given.operands, *given.late_words], cwd)
        elif program.operands == "files":
            self._check_files([*given.operands, *given.late_words], cwd)
        elif program.operands == "search":
            self._check_search(name, given, cwd, is_piped)

    def _check_names(self, words: Sequence[str], cwd: str) -> None:
        for word in words:
            for path in self.places.paths(word, cwd):
                self.places.inside(path)

    def _check_files(self, words: Sequence[str], cwd: str) -> None:
        for word in filter(None, words):
            for path in self.places.paths(word, cwd):
                self.places.check_contents(path)
                if os.path.isdir(path):  # `diff` would read the files in it
                    raise NotApproved(f"{path} is a folder")

    def _check_search(self, name: str, given: Given, cwd: str, is_piped: bool) -> None:
        self._check_files([str(word) for word in given.late_words], cwd)
        if given.has("--files"):
            self._check_names(given.operands, cwd)
            return
        is_recursive = name == "rg" or given.has("-r", "--recursive")
        reads_pipe = is_piped and name == "rg"
        for word in given.operands or ([] if reads_pipe else ["."]):
            for path in self.places.paths(word, cwd):
                self.places.check_contents(path)
                if is_recursive and os.path.isdir(path):
                    filters = _SearchFilters(name, given)
                    self.places.check_search(path, filters.reads_file, filters.skips_folder)

    def _check_test(self, words: list[str], cwd: str) -> None:
        _refuse_wildcards(words)
        if words[:1] == ["!"]:
            words = words[1:]
        if len(words) != 2 or words[0] not in options.table(programs.FILE_TESTS):
            raise NotApproved("only a test of one file is on the list")
        self._check_names(words[1:], cwd)

    def _check_find(self, words: list[str], cwd: str) -> None:
        tests = options.table(programs.FIND_TESTS)
        start = next((position for position, word in enumerate(words) if word.startswith(tuple("-(!"))), len(words))
        self._check_names(words[:start], cwd)
        _refuse_wildcards(words[start:])
        rest = iter(words[start:])
        for word in rest:
            if word not in tests:
                raise NotApproved(f"`find {word}` is not on the list")
            if tests[word] and re.match(r"-\D", next(rest, "")):
                raise NotApproved(f"`{word}` has no plain value")

    def _check_git(self, words: list[str], cwd: str) -> None:
        while len(words) > 1 and words[0] in ("-C", "--no-pager", "-P"):
            if words[0] == "-C":
                cwd, words = self._folder(words[1], os.path.realpath(cwd)), words[1:]
            words = words[1:]
        subcommand, program, words = _subcommand("git", programs.GIT, words)
        given = _read(program, words)
        if any(re.search(r"%[-+ ]?G|signature", value) for value in given.values("--format", "--pretty", "--sort")):
            raise NotApproved("to show a signature, git runs another program")
        if not os.path.isdir(cwd):
            raise NotApproved(f"{cwd} is not a folder")
        repository = _repository(os.path.realpath(cwd), self.environment)
        repository.check_is_known(self.places)
        repository.check_runs_nothing()
        if subcommand.startswith("remote"):
            repository.check_remotes_have_no_password()
        if program.operands == "text":
            return
        for word in given.operands:
            for path in self.places.paths(word, cwd):
                if not is_inside(self.places.inside(path), repository.top):  # `git diff` would compare any two files
                    raise NotApproved(f"{path} is outside the repository")
                if program.operands == "revisions":
                    self.places.check_contents(path)
            if program.operands == "revisions":  # as in `HEAD:.env` and `:(top).env`
                self.places.check_contents(os.path.join(cwd, re.split(r"[:)]/?", word)[-1]))

    def _check_gh(self, words: list[str]) -> None:
        given = _read(*_subcommand("gh", programs.GH, words)[1:])
        if any(method != "GET" for method in given.values("-X", "--method")):
            raise NotApproved("only GET requests are on the list")
        if not all(re.fullmatch(r"[\w.-]+/[\w.-]+", name) for name in given.values("-R", "--repo")):
            raise NotApproved("the repository may be on another host")
        for script in given.values("-q", "--jq"):
            _check_script("jq", script)


class _SearchFilters:
    """Which files a search of a folder may read. If in doubt, it reads them."""

    def __init__(self, name: str, given: Given) -> None:
        # In ripgrep, a glob or a type can bring hidden files back.
        self.skips_hidden = name == "rg" and not given.has("--hidden", "-g", "--glob", "-t", "--type")
        self.skipped_folders = given.values("--exclude-dir")
        self.wanted = given.values("--include", "-g", "--glob")
        are_endings = all(re.fullmatch(r"\*[\w.-]+", glob) for glob in self.wanted)
        if not are_endings or given.has("--exclude", "-t", "--type"):  # then a file that fits no filter can be read
            self.wanted = []

    def skips_folder(self, name: str) -> bool:
        return name in self.skipped_folders or (self.skips_hidden and name.startswith("."))

    def reads_file(self, name: str) -> bool:
        if self.skips_hidden and name.startswith("."):
            return False
        return not self.wanted or any(fnmatch(name, glob) for glob in self.wanted)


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
        _refuse_wildcards(operands)
    if operands and (program.operands == "none" or len(operands) > (program.most or len(operands))):
        raise NotApproved(f"the operand `{operands[-1]}` is one too many")
    if operands and program.needs and not given.has(*program.needs.split()):
        raise NotApproved(f"without {program.needs.split()[-1]}, `{operands[0]}` would be created")
    for operand in operands:
        if not re.fullmatch(program.pattern, operand):
            raise NotApproved(f"the operand `{operand}` is not on the list")
    return given


def _check_script(language: str, script: str) -> None:
    _refuse_wildcards([script])
    if not LANGUAGES[language](script):
        raise NotApproved(f"the {language} script `{script}` is not on the list")


def _refuse_wildcards(words: Sequence[str]) -> None:
    for word in words:
        if isinstance(word, Wildcard):
            raise NotApproved(f"the shell may replace `{word}` with the names of files")
