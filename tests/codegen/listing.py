"""Splits assembly into functions, and finds their loops."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Syntax:
    """How one assembly language spells what the parser must know. Each is a regular expression."""

    start: str
    """Opens a function, whose name is group 1."""
    end: str
    comment: str
    branch: str
    """Jumps, always or sometimes, to the label that is group 1."""
    no_fall_through: str


@dataclass
class Function:
    instructions: list[str] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
    looping: set[int] = field(default_factory=set)
    """The positions of the instructions that can run more than once."""
    edges: list[list[int]] = field(default_factory=list)
    """For each position, those that can come next."""

    def find(self, pattern):
        return [text for text in self.instructions if re.search(pattern, text)]

    def repeats(self, pattern):
        return any(re.search(pattern, self.instructions[position]) for position in self.looping)

    def looping_without(self, pattern):
        """The instructions that can run again with none that matches in between."""
        edges = [
            [] if re.search(pattern, text) else ahead
            for text, ahead in zip(self.instructions, self.edges, strict=True)
        ]
        return [
            self.instructions[each] for each in sorted(self.looping) if each in _reach(edges, edges[each])
        ]

    def __str__(self):
        return "\n".join(
            f"  {'|' if n in self.looping else ' '} {text}" for n, text in enumerate(self.instructions)
        )


def _reach(edges, starts):
    seen, pending = set(), list(starts)
    while pending:
        position = pending.pop()
        if position not in seen and position < len(edges):
            seen.add(position)
            pending += edges[position]
    return seen


def _mark_loops(function, syntax):
    """A backward jump need not be a loop, since compilers move unlikely blocks to the end."""
    edges = function.edges
    for position, text in enumerate(function.instructions):
        targets = [] if re.match(syntax.no_fall_through, text) else [position + 1]
        if (jump := re.search(syntax.branch, text)) and jump[1] in function.labels:
            targets.append(function.labels[jump[1]])
        edges.append(targets)
    sources = [[] for _ in range(len(edges) + 1)]
    for position, targets in enumerate(edges):
        for target in targets:
            sources[target].append(position)
    for position in _reach(edges, [0]):
        if position not in function.looping and any(target <= position for target in edges[position]):
            function.looping |= _reach(edges, edges[position]) & _reach(sources, sources[position])


def functions(assembly, syntax):
    """Each function by its name, with single spaces in its instructions and without directives."""
    found, current = {}, None
    start, end, comment = re.compile(syntax.start), re.compile(syntax.end), re.compile(syntax.comment)
    for raw in assembly.splitlines():
        line = comment.sub("", raw).strip()
        if opened := start.match(line):
            current = found[opened[1]] = Function()
        elif current is not None and end.match(raw):
            current = None
        elif current is not None:
            if label := re.match(r"([\w.$]+):(?!:)", line):
                # Inline assembly jumps back to `1:` as `1b`.
                current.labels[label[1] + "b" * label[1].isdigit()] = len(current.instructions)
                line = line[label.end() :]
            for statement in line.split(";"):
                text = " ".join(statement.split()).strip("{} ")
                if text and text[0] not in ".()":
                    current.instructions.append(text)
    for function in found.values():
        _mark_loops(function, syntax)
    return found
