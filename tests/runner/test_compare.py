"""./compare-code names a planted change, and nothing that only renames, moves or reorders."""

import re
import subprocess

import pytest

from runner.compare.functions import differences, functions_of
from runner.environment import REQUIRE_ALL, ROOT

LISTING = """
    .text
caller:
    call _ZN6detail6helperEv
.L2:
    movl .LC0(%rip), %eax
.L3:
    jne .L2
    ret
    .section .rodata
.LC0:
    .long 7
    .text
_ZN6detail6helperEv:
    lock addl $1, (%rdi)
    jmp nanosleep
"""


def named(old, new, isa="x86"):
    return [
        " ".join(str(each).split()) for each in differences(functions_of(old, isa), functions_of(new, isa))
    ]


def test_names_labels_and_order_are_no_change():
    first, second = (
        LISTING.replace("6detail6helper", "4cell5other").replace(".L2", ".L9").split("    .text\n_")
    )
    assert named(LISTING, f"    .text\n_{second}.LFB1: # A comment.\n{first}") == []


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("lock addl", "addl", ["4 -> 4 caller (only in what it uses)", "2 -> 2 helper"]),
        ("nanosleep", "abort", ["4 -> 4 caller (only in what it uses)", "2 -> 2 helper"]),
        ("jne .L2", "jne .L3", ["4 -> 4 caller"]),
        (".long 7", ".long 8", ["4 -> 4 caller (only in what it uses)"]),
        ("    ret\n", "    mfence\n    ret\n", ["4 -> 5 caller"]),
        ("caller:", "added:\n    ret\ncaller:", ["none -> 1 added"]),
    ],
    ids=["prefix", "library call", "jump", "constant", "instruction", "function"],
)
def test_a_change_is_named(right, wrong, expected):
    assert named(LISTING, LISTING.replace(right, wrong)) == expected


def test_two_functions_that_swap_their_code_are_named():
    listing = "first:\n{}\nsecond:\n{}\n"
    assert len(named(listing.format("ret", "ud2"), listing.format("ud2", "ret"))) == 2


@pytest.fixture
def compare(tmp_path):
    """Compares the headers with a copy, in which each pattern is replaced in the files' text and names."""

    def with_edits(only, edits):
        for path in (ROOT / "generated/include").rglob("*.hpp"):
            name, text = str(path.relative_to(ROOT)), path.read_text(encoding="utf-8")
            for pattern, replacement in edits.items():
                name, text = re.sub(pattern, replacement, name), re.sub(pattern, replacement, text)
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        command = [
            ROOT / "compare-code",
            ROOT,
            tmp_path,
            "--only",
            only,
            "--cache",
            tmp_path / "cache",
            "-j1",
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
        if "is missing" in done.stdout + done.stderr and not REQUIRE_ALL:
            pytest.skip("a compiler is missing")
        return done.returncode, done.stdout + done.stderr

    return with_edits


@pytest.mark.slow
def test_renaming_and_moving_changes_nothing(compare):
    """The second edit changes the order of the names, which ptxas follows in the benchmark's kernels."""
    edits = {r"\bdetail\b": "inside", r"\b(\w+_with_lanes|modify_elsewhere)\b": r"a_\1"}
    status, said = compare("spelled_out|suites/pointers", edits)
    assert status == 0 and "4 same, 0 different" in said, said


@pytest.mark.slow
def test_a_planted_change_is_named_for_each_instruction_set(compare):
    """`store_sub` adds. The renaming must neither hide that nor add to it."""
    edits = {r"\b(fetching_nothing<op::)sub\b": r"\1add", r"\bdetail\b": "inside"}
    status, said = compare("spelled_out", edits)
    assert status == 1 and "0 same, 3 different" in said, said
    assert re.findall(r"^ +\d+ -> \d+ +(.*)", said, re.MULTILINE) == ["subtract_double"] * 3, said


@pytest.mark.slow
def test_a_source_that_does_not_compile_is_named(compare):
    status, said = compare("gxx/spelled_out", {r"\bfetch_add\b": "add_and_fetch_old"})
    assert status == 2 and re.search(r"cpp: failed\n  it does not compile against .*fetch_add", said), said


@pytest.mark.parametrize("arguments", [["no-such-commit"], ["--only", "no such source"]], ids=" ".join)
@pytest.mark.slow
def test_comparing_nothing_is_no_success(arguments):
    done = subprocess.run([ROOT / "compare-code", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 2 and done.stderr.splitlines()[-1].startswith("compare-code: "), done.stderr
