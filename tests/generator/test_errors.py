"""Each mistake gives one message, at its position. In the cases, § marks that position."""

import pytest


def operation(keys, name="f"):
    return f"operations: {{{name}: {{{keys}}}}}"


def example(type_, old):
    return operation(
        f"types: [{type_}], result: old, examples: [{{type: {type_}, old: §{old}, operand: 0, new: 0}}]"
    )


def rewrite(keys):
    return f"rewrites: {{r: {{{keys}}}}}"


def row(keys, backend="cuda"):
    return f"backends: {{{backend}: {{instructions: {{§r: {{{keys}}}}}}}}}".replace("§", "", "§" in keys)


PLAIN = "types: [u32], result: old"
FIXED = "types: {q: {cpp: q, stored_as: i32, operations: [add]}}\n"

SYNTAX = [
    ("operations:\n  f:\n    result: old ? 1 §: 2", "put the value in quotes"),
    ("operations:\n§\tf: {}", "not tabs"),
    (
        "operations:\n  f: {result: old}\n  §f: {result: old}".replace("old", "{u8: old}"),
        "first given on line 4",
    ),
    ("namespace: a\n§namespace: b", "duplicate key `namespace`"),
    ("namespace: §!!python/name:os.getcwd a", "tags are not allowed"),
    ("operations:\n  f:\n    types: [u8]\n    result: §!old x", "starts with `!`"),
    ("namespace: §*nowhere", "no anchor `&nowhere`"),
    ("operations: &loop {f: §*loop}", "no anchor `&loop` ends before"),
    ("operations: {§<<: 3}", "merges a mapping"),
    ("operations: {§[a]: 3}", "a key must be a name"),
    ("---\n§a: b", "one YAML document"),
    ("namespace: a§\x07", "U+0007"),
]
SHAPE = [
    ("§operatoins: {}", "did you mean `operations`?"),
    (operation("types: [u8], §reslt: old"), "did you mean `result`?"),
    (operation("types: [u8]", name="§f"), "lacks the key `result`"),
    (operation(f"{PLAIN}, doc: Adds, §then stops"), "put that value in quotes"),
    (operation(f"{PLAIN}, algebra: [§comutative]"), "did you mean `commutative`?"),
    (operation(f"{PLAIN}, offsets_pointers: §yes"), "expected `true` or `false`"),
    (operation(f"{PLAIN}, includes: [§<cmath>]"), "without `<>`"),
    (operation(f"{PLAIN}, doc: §[a]"), "found a list"),
    (operation(f'{PLAIN}, doc: §"a\\u202e"'), "U+202E"),
    (operation("types: [u8], §result: "), "value is missing"),
    (operation("types: [u8], result: §old // note"), "cannot hold a comment"),
    (operation("types: [u8], result: §(old"), "missing `)`"),
    (operation("types: [u8], result: §return old;"), "leave out `return`"),
    (operation("types: [u8], result: §old \u2212 1"), "U+2212"),
    (operation(f"{PLAIN}, identity: §-.inf"), "did you mean `-infinity<T>()`?"),
    ("operations: §[f]", "must be a mapping"),
    ("operations: {f: §3}", "expected a mapping"),
]
NAMES = [
    (operation(PLAIN, name="§add-mod"), "did you mean `add_mod`?"),
    (operation(PLAIN, name="§../up"), "not usable as a C++ identifier"),
    (operation(PLAIN, name="§f_"), "not usable as a C++ identifier"),
    (operation(PLAIN, name="§not"), "is a C++ keyword; give the operation another `tag`"),
    (operation(PLAIN, name="§update"), "`fetch_update` collides"),
    (operation(PLAIN, name="§op"), "`fetch_op` collides"),
    (operation(PLAIN, name="§fetch"), "`fetch_fetch` collides"),
    (operation(PLAIN, name="§load"), "collides with the primitive"),
    (operation(PLAIN, name="§add_explicit"), "`atomic_fetch_add_explicit` collides"),
    (operation(PLAIN, name="§bit_and"), "`op::bit_and` collides with the one from `operations.and.tag`"),
    (operation(f"{PLAIN}, intrinsic: §atomicAdd"), "`intrinsics::atomicAdd` collides"),
    (operation(f"{PLAIN}, operator: §+="), "`operator+=` collides"),
    ("macros: {§DETAIL_FN: {otherwise: x}}", "reserved for the headers"),
    ("backends: {host: {targets: {§current: {when: X, follows: gnu}}}}", "`target::current` collides"),
    ("types: {§float: {cpp: q, stored_as: u8}}", "`float` is a C++ keyword"),
    ("namespace: §../out", "not usable as a C++ identifier"),
    ("namespace: §class", "keyword"),
    ("namespace: §std", "would clash"),
    ("namespace: §linux", "macro"),
    ("scopes: {§block_t: {within: block}}", "`scope::block_t` collides"),
    ("backends: {cuda: {targets: {§gfx942: {when: X}}}}", "`target::gfx942` collides"),
]
REFERENCES = [
    (operation("types: [§double], result: old"), "did you mean `f64`?"),
    (operation("types: [§int64_t], result: old"), "did you mean `i64`?"),
    (operation("types: [§uint32], result: old"), "unknown type `uint32`; did you mean `u32`?"),
    (operation("types: [u32], result: {§integr: old}"), "did you mean `integer`?"),
    (operation("types: [u32, f32], §result: {integer: old}"), "no `result` for `floating`"),
    (operation("types: [u32], result: {integer: old, §floating: old}"), "add the group to `types`"),
    (operation("result: old", name="§f"), "exists for no type"),
    (operation("result: {§integer: old}", name="div"), "inherited `signed` and `unsigned` are more specific"),
    ("interop: {std: {orders: {§aquire: x}}}", "unknown order `aquire`; did you mean `acquire`?"),
    ("interop: {§mine: {orders: {relaxed: x}}}", "also needs a constant for `acquire`"),
    ("scopes: {tile: {within: §blok}}", "did you mean `block`?"),
    ("scopes: {§tile: {doc: A tile.}}", "needs `within`"),
    ("scopes: {block: {within: §warp}}", "cycle of scopes"),
    ("origins: {warp: {positions: {§thraeds: {index: 0, count: 1}}}}", "did you mean `threads`?"),
    ("macros: {UNROLL: {spellings: {§nvc: x}}}", "did you mean `nvcc`?"),
    ("keep: {operations: [§ad]}", "did you mean `add`?"),
    ("keep: {backends: §[]}", "at least one back end"),
    ("keep: {operations: [§fminimum], types: [u8]}", "none of the types that are kept"),
]
FIXED_BY_ALGORITHMS = [
    ("orders: {§consume: {doc: x}}", "cannot add orders"),
    ("orders: {acquire: {releases: §true}}", "ISO C++ fixes"),
    ("spaces: {§constant: {doc: x}}", "cannot add spaces"),
    ("primitives: {§peek: {doc: x}}", "cannot add primitives"),
    ("backends: {§metal: {doc: x}}", "needs the folder DIR/backends/metal"),
]
TYPES = [
    ("types: {§q: {cpp: q}}", "needs `stored_as`"),
    ("types: {§q: {stored_as: u8}}", "also needs `cpp`"),
    ("types: {§q: {cpp: q, stored_as: u8, computed_as: f32}}", "also needs `decode` and `encode`"),
    ("types: {q: {cpp: q, stored_as: §f16}}", "`f16` is not one"),
    ("types: {q: {cpp: q, stored_as: u8, §lanes: 2}}", "does not apply"),
    ("types: {§q: {cpp: q, stored_as: q}}", "cycle of types"),
    ("types: {§q: {cpp: bool, stored_as: u8}}", "same C++ type as `bool`"),
    ("types: {§integer: {cpp: q, stored_as: u8}}", "names a group"),
    ("types: {§word: {kind: unsigned, bits: 32}}", "is named `u32`"),
    ("types: {u24: {kind: unsigned, bits: §24}}", "`8`, `16`, `32`, `64` or `128` bits"),
    ("types: {v: {kind: vector, element: f32, lanes: §3}}", "2, 4, 8 or 16 lanes"),
    ("types: {q: {cpp: q, stored_as: u8, operations: §[fminimum]}}", "does not exist for `u8`"),
    ("types: {f32: {§bits: 64}}", "cannot change"),
    (FIXED + operation("result: {§q: old}", name="add"), "take `add` out of its `operations`"),
]
EXAMPLES = [
    (example("u8", 256), "from 0 to 255"),
    (example("u64", -1), "out of range for `u64`"),
    (example("i8", "0xFF"), "from -128 to 127"),
    (example("i32", 1.5), "whole numbers"),
    (example("i32", ".nan"), "whole numbers"),
    (example("bool", 2), "from 0 to 1"),
    (example("f16", 70000), "goes up to 65504"),
    (example("f32", "1e39"), "round it to infinity"),
    (example("f32", "1e-46"), "round it to zero"),
    (example("f64", "1e999"), "round it to infinity"),
    (example("u32", "010"), "ambiguous"),
    (example("f32", "NaN"), "not a number"),
    (operation(f"{PLAIN}, examples: [{{type: §i8, old: 0, operand: 0, new: 0}}]"), "does not exist for `i8`"),
]
REWRITES = [
    (
        rewrite("algorithm: substitute, operations: [add], types: [u32], using: §[sub]"),
        "cycle of rewrites: sub -> add -> sub",
    ),
    (rewrite("algorithm: substitute, operations: [mul], types: [u32], using: §[mul]"), "mul -> mul"),
    (rewrite("algorithm: substitute, operations: [mul], types: §[f32], using: [or]"), "`or` does not exist"),
    (rewrite("algorithm: sign_split, operations: [mul], types: [f32], §using: [min]"), "two operations"),
    (rewrite("algorithm: sign_split, operations: [mul], types: §[u32], using: [min, max]"), "`f32` or `f64`"),
    (rewrite("algorithm: word, operations: [or], types: §[u32]"), "8- or 16-bit"),
    (rewrite("algorithm: word, operations: [nand], types: §[u8]"), "`identity`"),
    (rewrite("algorithm: word, operations: [add], types: §[u8]"), "disturb the neighbours"),
    (
        operation("types: [u8, u32], result: old + operand, identity: 0")
        + "\n"
        + rewrite("algorithm: word, operations: [f], types: §[u8]"),
        "with only `&`",
    ),
    ("rewrites: {add_negated: {§operations: [mul]}}", "inherited rewrite `add_negated` cannot change"),
    (rewrite("algorithm: components, operations: [add], types: §[f32]"), "vector or a complex"),
    (rewrite("algorithm: components, operations: [mul], types: §[c32]"), "only sums and differences"),
]
INSTRUCTIONS = [
    ("backends: {host: {instructions: {add: {§operation: mul}}}}", "inherited instruction `add`"),
    (row("operation: add, types: [f16x2], ptx: §add.v8.f16"), "do not make 8 registers"),
    (row("operation: add, types: [u16], ptx: §add.v0.u16"), "do not make 0 registers"),
    ("backends: {cuda: {toolkit: §-1}}", "zero or more"),
    (row("operation: mul, types: [u32], §pxt: x"), "did you mean `ptx`?"),
    (row("operation: mul, types: [u32], ptx: §a b"), "an instruction's name"),
    ("backends: {hip: {errata: {e: {instructions: [§add_f33], effect: loops}}}}", "unknown instruction"),
    ("backends: {hip: {errata: {e: {instructions: [add], effect: §loop}}}}", "did you mean `loops`?"),
    (
        "backends: {hip: {errata: {e: {instructions: add, effect: loops, unless: {§loop: true}}}}}",
        "no condition",
    ),
    ("backends: {cuda: {errata: {e: {instructions: §cas_64, effect: misses_cluster}}}}", "to a primitive"),
    ("backends: {host: {switches: {FAST: §x86}}}", "unknown target `x86`"),
    ("backends: {host: {borrows: [§cdua]}}", "unknown back end `cdua`"),
    ("backends: {host: {borrows: §[host]}}", "borrows targets itself"),
    ("types: {q: {cpp: {name: q, vendor: §host}, stored_as: u8}}", "unknown vendor `host`"),
    (
        "backends: {cuda: {targets: {sm_87: {when: §__CUDA_ARCH__ >= 870, follows: sm_86}}}}",
        "write `__CUDA_ARCH__ == 870`",
    ),
    ("backends: {host: {targets: {§riscv: {when: defined(__riscv)}}}}", "which target it `follows`"),
    (row("operation: mul, types: §[u32, u64], ptx: x"), "has one width"),
    (row("operation: mul, types: [u32], amo: §amomul", "host"), "ends in `.w` or `.d`"),
    (row("operation: mul, types: §[u16], amo: amomul.w", "host"), "types of 32 bits"),
    (row("operation: mul, types: §[], ptx: x"), "at least one type"),
    (row("operation: mul, types: [u32], ptx: x, where: {spaces: §[generic]}"), "leave `spaces` out"),
    (row("operation: §mull, types: [u32], ptx: x"), "did you mean `mul`?"),
    (row("operation: or, types: §[f32], ptx: x"), "does not exist for `f32`"),
    (row("operation: load, types: §[f32], ptx: x"), "name `u32`"),
    (row("operation: mul, types: [u32]"), "`ptx`"),
    (row("operation: mul, types: [u32], code: x, §ptx: x", "hip"), "does not apply"),
    (row("operation: mul, types: [u32], ptx: x, where: {since: §sm90}"), "did you mean `sm_90`?"),
    (FIXED + row("operation: add, types: §[q], ptx: x"), "borrows `add` from `i32`"),
    ("backends: {cuda: {targets: {sm_70: {follows: §sm_75}}}}", "cycle of targets"),
    ("backends: {hip: {scopes: {§cluster: cluster}}}", "needs a `name` and a `constant`"),
    (operation("result: {u32: §old + 1}", name="add"), "would go on computing the old result"),
    (operation("result: {f32: §old}", name="fminimum_num"), "would go on computing the old result"),
    (
        operation("types: §[u8]", name="inc_wrap").replace("}}", ", examples: []}}"),
        "replaces the inherited one",
    ),
]
CASES = SYNTAX + SHAPE + NAMES + REFERENCES + FIXED_BY_ALGORITHMS + TYPES + EXAMPLES + REWRITES + INSTRUCTIONS


@pytest.mark.parametrize(("body", "words"), CASES, ids=[words for _, words in CASES])
def test_a_mistake_gives_one_message_at_its_position(problems, body, words):
    before = body[: body.index("§")].split("\n")
    (message,) = problems(body.replace("§", ""))
    assert words in message
    assert message.startswith(f"my.yaml:{len(before) + 2}:{len(before[-1]) + 1}: ")


def test_mistakes_of_every_stage_come_at_once_and_in_order(problems):
    report = problems("""
        operations:
          a: {types: [u33], result: old}
          b: {types: [u8], result: old, algebra: [odd]}
          c: {types: [u8], result: old, result: old}
          d: {types: [u8], result: old, exampels: [{type: u8, old: 256, operand: 0, new: 0}]}
          update: {types: [u8], result: old}
    """)
    assert [line.split(":")[1] for line in report] == ["4", "5", "6", "7", "7", "8"]


def test_a_wrong_law_does_not_hide_a_wrong_type(problems):
    first, second = problems(operation("types: [uint32, u64], result: old, algebra: [comutative]"))
    assert "unknown type `uint32`" in first and "unknown law" in second


def test_a_broken_entry_is_not_reported_again_where_it_is_used(problems):
    (message,) = problems("""
        types: {q: {cpp: q, stored_as: u33}}
        operations: {f: {types: [q], result: old, examples: [{type: q, old: 0, operand: 0, new: 0}]}}
        keep: {types: [q]}
    """)
    assert "unknown type `u33`" in message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "1:1: the spec is empty"),
        (b"# only a comment\n", "the spec is empty"),
        (b"- a\n", "not a mapping"),
        (b"extends: default\n", "missing key `version`"),
        (b"version: one\nextends: default\n", "1:10: `version` must be 2"),
        (b"version: 3\nunheard_of: 1\n", "1:10: version 3 is newer than atomsmith"),
        (b"version: 1\nnamespace: a\n", "add `extends: default`"),
        (b"version: 1\nextends: defualt\n", "did you mean `default`"),
        (b"version: 1\nextends: gone.yaml\n", "2:10: cannot read gone.yaml"),
        (b"version: 1\nextends: [a, b]\n", "one path"),
        (b"version: 1\n# caf\xe9\n", "2:6: not UTF-8"),
        ("version: 1\n".encode("utf-16"), "not UTF-8"),
        (b"```yaml\nversion: 1\n```\n", "line 1 has a Markdown fence"),
        ("version:\xa01\nextends: default\n".encode(), "line 1 has a no-break space"),
        (b"version: 1\nextends: default\nnamespace:\n", "3:1: a value is missing"),
        (b"%YAML 1.3\n---\nversion: 1\n", "invalid YAML"),
        (b'version: "\\UFFFFFFFF"\n', "invalid YAML"),
    ],
)
def test_a_file_that_is_no_spec(tmp_path, problems_in, content, words):
    path = tmp_path / "my.yaml"
    path.write_bytes(content)
    (message,) = problems_in(path)
    assert message.startswith("my.yaml:")
    assert words in message


def test_a_cycle_of_extends_is_shown(problems, write_spec):
    write_spec("", name="b.yaml", extends="a.yaml")
    report = problems("", name="a.yaml", extends="b.yaml")
    assert report == ["b.yaml:2:10: cycle of `extends`: a.yaml -> b.yaml -> a.yaml"]


def test_a_mistake_in_an_extended_spec_is_reported_there(problems, write_spec):
    write_spec(operation("types: [u33], result: old"), name="base/a.yaml")
    (message,) = problems("", extends="base/a.yaml")
    assert message.startswith("base/a.yaml:3:26: unknown type")
