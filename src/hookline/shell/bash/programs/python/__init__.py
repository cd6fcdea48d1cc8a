"""Finds the commands that a Python program starts with `subprocess.run`, `os.system` and the like.

Nothing is run. The program's text is followed from the top, as far as literals and its arguments decide it:

    statements    branches, loops, and calls of the program's own functions and modules
    expressions   the values that an expression may have
    library       what a few functions of the standard library return
    arguments     what `argparse` makes of the program's arguments
    values        the kinds of value
"""
