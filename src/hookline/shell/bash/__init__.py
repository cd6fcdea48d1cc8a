"""Reads a bash line by following it as bash would, without running anything. `reader.read` is the way in.

From text to a tree:

    parser           builds the tree whose nodes are in `syntax`
    grammar, lexer   the commands and the words of bash; `escapes` decodes backslash escapes
    zsh, zsh_globs   the grammar and the wildcards that zsh adds
    recovery         a statement that is not bash: it is read as zsh, or else for the commands that show in it

From the tree to commands, where each module calls those below it:

    walk             visits each node, and follows every branch that may run; `conditions` rules some out
    simple           handles one simple command: its assignments, its redirections and a call of a function
    builtins         `cd`, `export`, `eval` and the others that change the shell itself
    launch           any other program, and the commands that it starts
    wrapped          the command that a wrapper such as `sudo` or `xargs` runs
    programs         the commands in a Makefile, a package.json, or a Python or Node program
    guesses          what a program that is not known may run
    scripts          text and files that a shell runs
    skim             a script that is too long to follow path by path
    output           what simple programs such as `echo` print
    expand           turns words into arguments, with `braces` and `operators`
    flow             branches, loops, jumps and subshells

What is known so far:

    state            the commands found, and what a command inherits from the constructs around it
    scope            the variables, with every value that each may have
    placeholders     the parts of a value that cannot be known

Most lines need none of `braces`, `conditions`, `escapes`, `operators`, `programs`, `recovery`, `scripts`, `skim`,
`wrapped` and the two for zsh. Those are imported where they are used, because every import slows down a hook call
that has no worker.
"""
