import os
import subprocess
import sys

import pytest

from hookline import __version__

PRINT_COMMAND = "import sys, hookline; sys.executable = sys.argv[1]; print(hookline.hookline_command())"


@pytest.mark.parametrize("has_script", [True, False])
def test_it_runs_with_no_path_from_a_folder_with_any_name(tmp_path, has_script):
    folder = tmp_path / "it's my $env" / "bin"
    folder.mkdir(parents=True)
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    if has_script:
        (folder / "hookline").symlink_to(os.path.join(os.path.dirname(sys.executable), "hookline"))
    command = subprocess.check_output([sys.executable, "-c", PRINT_COMMAND, python], text=True).strip()
    (tmp_path / "hookline.py").write_text("print('the wrong one')")
    env = {"HOME": str(tmp_path), "PATH": "/nonexistent"}
    assert __version__ in subprocess.check_output(f"{command} --version", shell=True, cwd=tmp_path, env=env, text=True)
