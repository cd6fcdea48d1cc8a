"""Record the state of a work tree, compare it with the files later, and bring it back. It knows nothing of hooks.

A `Save` names a commit for each repository in the tree, and lists the files that differ from it. So it holds only
what git could not bring back, and each of those files whole: it needs none of the user's objects to return them.

    records      `Save`, and the state of one file
    repository   the questions that are put to the user's git, which only read
    scan         what differs from the commits now, and what differs from a save
    conversions  the committed files whose bytes git has changed, such as their line ends
    survey       recording a whole tree, and comparing it with that record
    named_paths  what to save of the files and folders that a call names
    git_only     saving staged versions and stash entries
    objects      the files' bytes, as loose git objects
    store        the saves of a project, and their limits
    restore      writing a save's files back
    turns        the checkpoint at each prompt, which is taken while the model thinks

Nothing is imported here, because a prompt needs only `turns`.
"""
