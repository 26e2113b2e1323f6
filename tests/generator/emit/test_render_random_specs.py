"""Seeded specs with awkward names and types compile, and compute what a model in Python does."""

import json
import random
from dataclasses import dataclass

import pytest
from codegen.toolchains import FULL

SEEDS = range(40 if FULL else 5)
AWKWARD = """id exact lanes element stored value bits raw field array format result identity decode encode
    formula rewrite update evaluate read write is matches group kind described route retry order scope form
    policy opaque sort_key to_bits storage plain choose require never width complex Type""".split()  # noqa: SIM905
INTEGERS = {f"{sign}{bits}": (sign == "i", bits) for sign in "iu" for bits in (8, 16, 32, 64, 128)}


def spelling(name):
    signed, bits = INTEGERS[name]
    return f"{'__' if bits == 128 else 'std::'}{'' if signed else 'u'}int{bits}_t"


def limits(name):
    signed, bits = INTEGERS[name]
    return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)


def wrap(number, name):
    low, high = limits(name)
    return (number - low) % (high - low + 1) + low


@dataclass
class Cell:
    """A type as the model knows it. An encoding holds the multiples of `step` that fit, and saturates."""

    name: str
    cpp: str
    stored: str
    seen: str
    step: int = 0

    def decode(self, bits):
        return bits * (self.step or 1)

    def encode(self, value):
        if self.name == "bool":
            return int(value != 0)
        low, high = limits(self.stored)
        return min(max(int(value / self.step), low), high) if self.step else value

    def draw(self, source):
        low, high = (0, 1) if self.name == "bool" else limits(self.stored)
        return min(max(source.choice([low, high, -1, 0, 1, source.randint(low, high)]), low), high)


class Case:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = self.random.sample(AWKWARD, len(AWKWARD))
        self.header = ["#include <cstdint>"]
        self.spec = {
            "version": 1 + seed % 2,
            "extends": "default",
            "namespace": self.random.choice(["mylib", "launch", "place"]),
        }
        self.spec |= {"types": {}, "operations": {}, "scopes": {self.name(): {"within": "warp"}}}
        self.checks = []
        self.functions = [self.function() for _ in range(4)]
        if seed % 2:  # In place of a documented helper.
            self.functions.append(self.function(self.random.choice(["sum", "product"])))
        cells = [Cell(name, spelling(name), name, name) for name in self.random.sample(list(INTEGERS), 3)]
        cells += [Cell("bool", "bool", "u8", "u8"), self.wrapper(), self.encoding("i32")]
        for name in self.random.sample([each for each in AWKWARD if each != "update"], 5):
            self.operation(name, self.random.sample(cells, 3))
        self.inherited(self.encoding("f32"))

    def name(self):
        return self.random.choice(AWKWARD)

    def function(self, name=None):
        name, mask = name or self.names.pop(), self.random.randrange(1, 100)
        self.header.append(f"template <class N> N {name}(N a, N b) {{ return N(a ^ (b & {mask})); }}")
        return name, lambda a, b: a ^ (b & mask)

    def new_type(self, stored, **keys):
        cpp = self.names.pop()
        name = self.random.choice([each for each in AWKWARD if each not in (*self.spec["types"], "complex")])
        self.header.append(f"struct {cpp} {{ {spelling(stored)} n; }};")
        self.spec["types"][name] = {"cpp": cpp, "include": "mine.hpp", "stored_as": stored, **keys}
        return name, f"::{cpp}"

    def wrapper(self):
        stored = self.random.choice(list(INTEGERS))
        return Cell(*self.new_type(stored, operations=[]), stored, stored)

    def encoding(self, seen):
        stored, step = self.random.choice(["i8", "u8"]), self.random.choice([1, 2, 4])
        low, high = limits(stored)
        # Inside `decode` and `encode`, these three are the variables and their types.
        decode, encode = (self.unused(but=("bits", "value", "storage")) for _ in range(2))
        self.header += [
            f"inline int {decode}(int n) {{ return n * {step}; }}",
            f"inline int {encode}(double x) {{",
            f"  return (x /= {step}) < {low} ? {low} : x > {high} ? {high} : x;",
            "}",
        ]
        keys = {"computed_as": seen, "decode": f"{decode}(bits)", "encode": f"{encode}(value)"}
        return Cell(*self.new_type(stored, **keys), stored, seen, step)

    def unused(self, but):
        name = next(each for each in self.names if each not in but)
        self.names.remove(name)
        return name

    def formula(self, depth):
        """C++ of type `T`, and its model as a function of `old`, `operand` and the name of `T`."""
        if depth == 0:
            return self.random.choice(
                [("old", lambda old, operand, _: old), ("operand", lambda old, operand, _: operand)] * 3
                + [
                    ("T(3)", lambda *_: 3),
                    ("infinity<T>()", lambda old, operand, seen: limits(seen)[1]),
                    ("lowest<T>()", lambda old, operand, seen: limits(seen)[0]),
                ]
            )
        (left, first), (right, second) = self.formula(depth - 1), self.formula(self.random.randrange(depth))
        calls = {"sum": lambda a, b: a + b, "product": lambda a, b: a * b, **dict(self.functions)}
        text, combine = self.random.choice(
            [(f"{name}({left}, {right})", function) for name, function in calls.items()]
            + [
                (f"T(below({left}, {right}) ? {left} : {right})", min),
                (f"T(is_nan({left}) ? {left} : {right})", lambda a, b: b),
                (f"T(U({left}) - U({right}))", lambda a, b: a - b),
            ]
        )
        return text, lambda *given: wrap(combine(first(*given), second(*given)), given[2])

    def operation(self, name, cells):
        text, model = self.formula(3)
        self.spec["operations"][name] = {"types": [cell.name for cell in cells], "result": text}
        for cell in cells * 3:
            old, operand = cell.draw(self.random), cell.draw(self.random)
            new = cell.encode(model(cell.decode(old), cell.decode(operand), cell.seen))
            self.check("direct", name, cell, old, [operand], new)

    def inherited(self, cell):
        """The bundled operations on an encoding, one update at a time and through a combiner."""
        models = {"min": min, "max": max, "fminimum": min, "fmaximum": max}
        models |= {"add": lambda a, b: a + b, "sub": lambda a, b: a - b}
        for name, model in list(models.items()) * 3:
            old, *operands = (cell.draw(self.random) for _ in range(4))
            new = old
            for operand in operands:
                new = cell.encode(model(cell.decode(new), cell.decode(operand)))
            self.check("direct", name, cell, old, operands, new)
            if name == "add":  # A combiner's total is wide, so only the result saturates.
                new = cell.encode(sum(map(cell.decode, [old, *operands])))
            if name != "sub":
                self.check("combined", name, cell, old, operands, new)

    def check(self, way, operation, cell, old, operands, new):
        def literal(number):
            high, low = divmod(number % 2**128, 2**64)
            return f"of<{cell.cpp}>({high}U, {low}U)"

        call = f"{way}<as::op::{operation}>({literal(old)}, {{{', '.join(map(literal, operands))}}})"
        self.checks.append(
            f'  expect({call}, {literal(new)}, "{way} {operation} on {cell.name}: {old}, {operands}");'
        )

    def program(self):
        name = self.spec["namespace"]
        start = [f"#include <{name}/block_combiner.hpp>", f"namespace as = {name};", '#include "checks.hpp"']
        return "\n".join([*start, "int main() {", *self.checks, "}", ""])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_spec_means_what_it_says(generate, tool, run, tmp_path, seed, copy_cpp):
    case = Case(seed)
    (tmp_path / "spec.yaml").write_text(json.dumps(case.spec, indent=1))
    (tmp_path / "mine.hpp").write_text("\n".join(["#pragma once", *case.header, ""]))
    copy_cpp("random_spec.hpp", "checks.hpp")
    (tmp_path / "main.cpp").write_text(case.program())
    generate("spec.yaml", "--backends", "host")
    run(tool("g++"), "-std=c++17", "-I.", "-Igenerated/include", "main.cpp")
    assert run("./a.out").splitlines() == ["right"] * len(case.checks)
