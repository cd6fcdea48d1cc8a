"""What every other part builds on: errors, files, git and the operating system. It knows nothing of hooks."""
