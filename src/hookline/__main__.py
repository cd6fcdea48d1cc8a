"""Where the `hookline` command starts."""

import sys

from hookline.base import system


def main() -> None:
    if system.IS_WINDOWS and sys.argv[1:2] == ["launch"]:  # each hook call, which has no time to import click
        from hookline.runtime import quick_start

        quick_start.prepare()
        from hookline.runtime import launch

        launch.main(*sys.argv[2:])
    if system.IS_WINDOWS and not sys.flags.utf8_mode:  # or files, pipes and handlers would use the code page
        sys.exit(system.run_in_place([sys.executable, "-P", "-X", "utf8", "-m", "hookline", *sys.argv[1:]]))
    from hookline import cli

    cli.main()


if __name__ == "__main__":
    main()
