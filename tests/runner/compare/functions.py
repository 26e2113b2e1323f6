"""Reduces assembly to what its functions do, whatever their names, labels and order, and compares that."""

import hashlib
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

COMMENTS = {
    "sass": r"/\*.*?\*/|//.*",
    "amdgpu": r";.*",
    "x86": r"#.*",
    "aarch64": r"//.*",
    "riscv": r"#.*",
    "power": r"#.*",
}
_SYMBOL = re.compile(r"(?<![\w.$%@])[A-Za-z_.$][\w.$]*")
_LABEL = re.compile(r"([\w.$]+):\s*")
_DATA = re.compile(r"\.(byte|short|value|[dhx]?word|long|quad|[248]byte|zero|ascii|asciz|string|inst)\b")
_TEXT = (".ascii", ".asciz", ".string")


@dataclass(frozen=True)
class Function:
    name: str
    instructions: int
    own: str
    """A digest of its own code."""
    whole: str
    """A digest that also covers the functions and data that it refers to, at any depth."""


@dataclass
class _Block:
    """A function or a datum."""

    is_code: bool
    lines: list[str] = field(default_factory=list)
    instructions: int = 0


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _without_return_addresses(sass: str) -> str:
    """A call's return address is a literal offset in the kernel, which the functions before it move."""
    lines = sass.splitlines()
    for at, line in enumerate(lines):
        if "CALL.REL" in line and (call := re.search(r"/\*([0-9a-f]+)\*/", line)):
            after = f", {int(call[1], 16) + 16:#x} ;"
            for before in range(at - 1, 0, -1):
                if "MOV" in lines[before] and after in lines[before]:
                    lines[before] = lines[before].replace(after, ", (return address) ;")
                    break
                if "/*0000*/" in lines[before]:
                    break
    return "\n".join(lines)


def _statements(assembly: str, isa: str) -> Iterator[str]:
    if isa == "sass":
        # Each section ends in a jump to itself, and in padding.
        padding = r"(\.L_x_\d+):\n.*BRA `\(\1\);\n(.*NOP;\n)*"
        assembly = re.sub(padding, "", _without_return_addresses(assembly))
    assembly = re.sub(r"\.amdgpu_metadata.*", "", assembly, flags=re.DOTALL)
    comment = re.compile(COMMENTS[isa])
    for line in assembly.splitlines():
        line = line.strip()
        if not line.startswith(_TEXT):
            line = " ".join(comment.sub("", line).split())
        if label := _LABEL.match(line):
            yield label[1] + ":"
            line = line[label.end() :]
        if line:
            yield line


def _split(assembly: str, isa: str) -> tuple[dict[str, _Block], dict[str, tuple[str, int]]]:
    """The blocks by name, and for each symbol its block and its place in that."""
    blocks = {"": _Block(is_code=False)}
    places: dict[str, tuple[str, int]] = {}
    in_code, function, datum = True, "", ""

    def start(name: str, *, is_code: bool) -> str:
        blocks[name], places[name] = _Block(is_code), (name, 0)
        return name

    for line in _statements(assembly, isa):
        word, _, rest = line.partition(" ")
        if word in (".section", ".text", ".data", ".bss"):
            in_code, datum = (rest or word).lstrip('"').startswith(".text"), ""
        elif line == word and word.endswith(":") and not word[0].isdigit():
            name = word[:-1]
            if not in_code:
                datum = start(name, is_code=False)
            elif name.startswith((".L", ".text.")):
                places[name] = (function, len(blocks[function].lines))
            else:
                function = start(name, is_code=True)
        elif word in (".set", ".comm", ".lcomm"):
            name, _, value = rest.partition(",")
            blocks[start(name, is_code=False)].lines.append(f"{word} {value}")
        elif word.startswith(".amdhsa_") and word not in (".amdhsa_kernel", ".amdhsa_code_object_version"):
            # A kernel's registers and shared memory.
            blocks[function].lines.append(line)
        elif not word.startswith(".") or _DATA.match(word):
            block = blocks[function if in_code else datum]
            block.lines.append(line)
            block.instructions += not word.startswith(".") and not word.endswith(":")
    for name, block in blocks.items():
        if name.startswith("_ZTS"):  # A type's name, for `typeid`.
            block.lines.clear()
        if block.is_code and (shared := blocks.get(f".nv.shared.{name}")):
            block.lines += shared.lines
    return blocks, places


def demangled(names: list[str]) -> list[str]:
    """ptxas names a kernel's copy of a function `$kernel$function`."""
    text = "\n".join(" in ".join(reversed(name.strip("$").split("$"))) for name in names)
    done = subprocess.run(["c++filt", "--no-params"], input=text, capture_output=True, text=True, check=True)
    # nvcc puts what is local to a file into a namespace that is named after its path.
    return re.sub(r"_INTERNAL_\w+::", "", done.stdout).splitlines()


def unqualified(name: str) -> str:
    return re.sub(r"(\w+|\(anonymous namespace\))::", "", name)


def functions_of(assembly: str, isa: str) -> list[Function]:
    blocks, places = _split(assembly, isa)
    # The library reports some errors by calling a function that it never defines.
    undefined = sorted(set(re.findall(r"\b_Z\w*atomsmith\w*", assembly)) - places.keys())
    spellings = dict(zip(undefined, map(unqualified, demangled(undefined)), strict=True))
    targets: dict[str, list[str]] = defaultdict(list)

    def own_digest(name: str) -> str:
        def anonymous(symbol: re.Match[str]) -> str:
            # On x86, a `$` before a symbol takes its address.
            place = places.get(symbol[0]) or places.get(symbol[0].removeprefix("$"))
            if place is None:
                return spellings.get(symbol[0], symbol[0])
            targets[name].append(place[0])
            return f"<{place[1]}>"

        def blanked(line: str) -> str:
            word, _, rest = line.partition(" ")
            return line if word in _TEXT else f"{word} {_SYMBOL.sub(anonymous, rest)}"

        lines = list(map(blanked, blocks[name].lines))
        return digest(lines, [target == name for target in targets[name]])

    own = {name: own_digest(name) for name in blocks}

    def whole_digest(root: str) -> str:
        """Numbers the blocks in the order in which they are first referred to, which no name affects."""
        reached, numbers, shape = [root], {root: 0}, []
        for name in reached:
            for target in targets[name]:
                if target not in numbers:
                    numbers[target] = len(reached)
                    reached.append(target)
            shape.append((own[name], [numbers[target] for target in targets[name]]))
        return digest(shape)

    names = [name for name, block in blocks.items() if block.is_code]
    return [
        Function(readable, blocks[name].instructions, own[name], whole_digest(name))
        for name, readable in zip(names, demangled(names), strict=True)
    ]


@dataclass(frozen=True)
class Difference:
    old: Function | None
    new: Function | None

    def __str__(self) -> str:
        function = self.new or self.old
        assert function
        before, after = (str(side.instructions) if side else "none" for side in (self.old, self.new))
        # The type of each enumerator among the template arguments would double the length.
        name = re.sub(r"\(\w+\)(?=\d)", "", unqualified(function.name))
        is_indirect = self.old and self.new and self.old.own == self.new.own
        return f"{before:>6} -> {after:<6} {name}" + (" (only in what it uses)" if is_indirect else "")


def differences(old: list[Function], new: list[Function]) -> list[Difference]:
    """Pairs functions by name, then the renamed ones by their code, then by name without namespaces.

    A name comes before the code alone, so that two functions that swap their code are both named.
    """
    keys: list[Callable[[Function], object]] = [
        lambda function: (function.name, function.whole),
        lambda function: function.name,
        lambda function: function.whole,
        lambda function: unqualified(function.name),
    ]
    found = []
    for key in keys:
        waiting = defaultdict(list)
        for function in new:
            waiting[key(function)].append(function)
        unpaired = []
        for function in old:
            if not waiting[key(function)]:
                unpaired.append(function)
            elif (partner := waiting[key(function)].pop(0)).whole != function.whole:
                found.append(Difference(function, partner))
        old, new = unpaired, [function for group in waiting.values() for function in group]
    return found + [Difference(each, None) for each in old] + [Difference(None, each) for each in new]
