"""A `doc` cannot break out of a comment or a table, and is never evaluated."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from atomsmith.emit import markdown
from atomsmith.emit.render import render
from atomsmith.spec import load_spec

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
STRING = re.compile(r'"(\\.|[^"\\])*"')
HOSTILE = '# CANARY */ CANARY | `a | b` {{ 6 * 7001 }} {% raw %} <script> --> " [x](y)\n#error CANARY ??/ \\'


def with_docs(doc):
    entry = {"doc": doc}
    return {
        "version": 1,
        "extends": "default",
        "orders": {"relaxed": entry},
        "scopes": {"block": entry},
        "spaces": {"shared": entry},
        "types": {"f16": entry, "u8": entry},
        "primitives": {"load": entry, "exchange": entry},
        "operations": {"add": entry, "mine": entry | {"result": {"u8": "old | operand"}}},
        "rewrites": {"add_negated": entry},
        "backends": dict.fromkeys(("cuda", "hip"), entry) | {"host": entry | {"targets": {"gnu": entry}}},
        "units": {"warps": entry},
        "origins": {"warp": entry},
        "interop": {"std": entry},
        "macros": {"UNROLL": entry},
    }


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    path = tmp_path_factory.mktemp("docs") / "my.yaml"

    def generate(doc):
        path.write_text(json.dumps(with_docs(doc)))
        return render(load_spec(path))

    return generate("Harmless."), generate(HOSTILE)


def test_it_is_not_evaluated(outputs):
    _, hostile = outputs
    assert [name for name, text in hostile.items() if "42006" in text] == []


def test_it_changes_nothing_but_comments_and_strings_in_cpp(outputs, tool, run, tmp_path):
    def without_comments(files):
        # The compiler splices lines and strips comments, but with every `#` hidden it obeys no directive.
        sources = [text for name, text in sorted(files.items()) if name.endswith((".hpp", ".cpp", ".cu"))]
        inert = "".join(sources).replace("#", "@").replace("__has_", "has_").replace("__LINE__", "LINE")
        (tmp_path / "all.cpp").write_text(inert, encoding="utf-8")
        lines = run(tool("g++"), "-E", "-P", "-w", "-trigraphs", "all.cpp").splitlines()
        return [STRING.sub('""', line) for line in lines if line.strip() and not line.startswith("@line")]

    harmless, hostile = outputs
    assert "CANARY" in hostile["include/atomsmith/detail/plan/operations.hpp"]
    assert without_comments(hostile) == without_comments(harmless)


def test_it_reaches_no_build_file(outputs):
    harmless, hostile = outputs
    others = [name for name in hostile if not name.endswith((".hpp", ".cpp", ".cu", ".md"))]
    assert [name for name in others if hostile[name] != harmless[name]] == []


def test_it_changes_no_structure_in_markdown(outputs):
    def structure(text):
        tokens = MARKDOWN.parse(text)
        inner = [child.type for token in tokens for child in token.children or ()]
        return [token.type for token in tokens], [
            kind for kind in inner if kind not in ("text", "code_inline")
        ]

    harmless, hostile = outputs
    for page in ("docs/operations.md", "docs/support-matrix.md"):
        assert "CANARY" in hostile[page]
        assert structure(hostile[page]) == structure(harmless[page])


def shown(source):
    """What a reader sees in the last paragraph or cell, which must hold only text and code."""
    inline = [token for token in MARKDOWN.parse(source) if token.type == "inline"][-1]
    assert {child.type for child in inline.children} <= {"text", "code_inline"}
    return "".join(child.content for child in inline.children)


@given(
    st.text("a1. \\`*_[]()<>|{}#~&;!-+=:$", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)
)
def test_markdown_shows_any_text_as_it_is(text):
    def visible(value):
        return value.replace("`", "").replace(" ", "")

    assert visible(shown(markdown.text(text))) == visible(text)
    assert visible(shown(f"| a |\n|---|\n| {markdown.cell(text)} |")) == visible(text)
