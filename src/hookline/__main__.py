"""Where the `hookline` command starts."""

import sys


def main() -> None:
    is_hook_call = sys.argv[1:2] == ["launch"]
    if is_hook_call:  # before any other import, so that all of them are quick
        from hookline.runtime import quick_start

        quick_start.prepare()
        from hookline.runtime import launch
    from hookline.base import system

    if system.IS_WINDOWS and is_hook_call:  # it has no time to import click
        launch.main(*sys.argv[2:])
    if system.IS_WINDOWS and not sys.flags.utf8_mode:  # or files, pipes and handlers would use the code page
        sys.exit(system.run_in_place([sys.executable, "-P", "-X", "utf8", "-m", "hookline", *sys.argv[1:]]))
    from hookline import cli

    cli.main()


if __name__ == "__main__":
    main()
