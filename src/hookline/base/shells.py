"""The programs that read POSIX shell syntax."""

SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")
