"""Checks of what compilers make of the headers. None needs a GPU."""
