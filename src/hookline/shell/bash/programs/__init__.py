"""Finds the shell commands inside other languages. `launch` imports a module when a line uses its program."""
