"""What each instruction set requires of an atomic access, stated apart from the spec's tables.

Each module has:

    SYNTAX                  for `listing.functions`
    CALL                    matches a call
    STACK_TEST, SPACE_TEST  match a test for the stack, and for any address space; None if there is none
    effects(function, generic)         the instructions that touch a cell or order memory
    sequence(access, target, generic)  the lines that carry out an access, in order

An operation that a module does not know, as from a new entry in the spec, is checked against its row.
"""
