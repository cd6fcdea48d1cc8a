"""Where the `hookline` command starts."""


def main() -> None:
    from hookline import cli

    cli.main()


if __name__ == "__main__":
    main()
