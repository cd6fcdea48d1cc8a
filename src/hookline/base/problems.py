"""Errors and notices as values, which can be kept and reported later."""

from hookline.base import system
from hookline.base.errors import Code, HooklineError
from hookline.base.quick_typing import NamedTuple


class Problem(NamedTuple):
    code: Code
    text: str
    file: str = ""  # the file at fault, if that is known

    def as_error(self) -> HooklineError:
        return HooklineError(self.text, code=self.code, file=self.file)


def describe(error: BaseException, user_folder: str = "") -> Problem:
    """Any exception as a problem. For an unexpected one, the text names the last line that ran in `user_folder`."""
    if isinstance(error, HooklineError):
        return Problem(error.code, str(error), error.file)
    text = f"{type(error).__name__}: {error}"
    file, line = _last_line_run(error, user_folder)
    if file:
        text += f" ({system.relative_path(file, user_folder)}, line {line})"
    if isinstance(error, SyntaxError) and error.filename:
        file = error.filename  # which never ran, so it is not in the traceback
    return Problem("other", text, file)


def _last_line_run(error: BaseException, folder: str) -> tuple[str, int]:
    """The innermost file and line of the traceback that is in `folder` and not in an installed package."""
    last = ("", 0)
    frame = error.__traceback__
    while folder and frame:
        file = frame.tb_frame.f_code.co_filename
        if system.is_inside(file, folder) and "-packages/" not in file:
            last = (file, frame.tb_lineno)
        frame = frame.tb_next
    return last
