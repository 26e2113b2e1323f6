"""The manual's C++ compiles, its excerpts are those of the files they name, and its links lead somewhere."""

import json
import re
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import atomsmith

ROOT = Path(__file__).parents[2]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("generated/docs/*.md")),
]
COMPILERS = {
    "cuda": "nvcc -x cu -arch=sm_90 --Werror=all-warnings -c",
    "hip": "clang++-19 -x hip --offload-arch=gfx942 --cuda-device-only -S -Werror -nogpulib --rocm-path=/usr "
    "-include hip/hip_runtime.h",
}


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def cpp_of(page):
    """A page's snippets are one file, so a later one may use what an earlier one declared."""
    fences = [token for token in tokens(page) if token.type == "fence" and token.info == "cpp"]
    return "".join(f'#line {fence.map[0] + 2} "{page.name}"\n{fence.content}' for fence in fences)


def anchors(page):
    found = tokens(page)
    titles = [found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [page for page in PAGES if cpp_of(page)], ids=lambda page: page.name)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_snippets_compile(page, compiler, run, tmp_path):
    (tmp_path / "page.cpp").write_text(cpp_of(page))
    options = ["-std=c++17", "-O1", f"-I{atomsmith.get_include()}"]
    run(*COMPILERS[compiler].split(), *options, "page.cpp", cwd=tmp_path)


def test_excerpts_are_current():
    pattern = re.compile(r"<!-- from: (\S+) -->\n```\w+\n(.*?)```", re.DOTALL)
    excerpts = [match for page in PAGES for match in pattern.findall(page.read_text(encoding="utf-8"))]
    assert excerpts
    assert [name for name, text in excerpts if text not in (ROOT / name).read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    links = [
        child.attrs.get("href") or child.attrs["src"]
        for child in inline
        if child.tag in ("a", "img") and child.attrs
    ]
    for link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_site_builds_with_search(release, run, tmp_path):
    run(sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path, cwd=release)
    found = json.loads((tmp_path / "search/search_index.json").read_text(encoding="utf-8"))["docs"]
    assert "docs/api.html#block_combiner" in {entry["location"] for entry in found}
    assert "reducing_accessor" in (tmp_path / "examples/frameworks/mdspan.cpp.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize("link", ["absent.md", "guide.md#absent", "../examples/absent.cpp"])
def test_a_broken_link_fails_the_site(link, run, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/hooks.py").write_bytes((ROOT / "docs/hooks.py").read_bytes())
    (tmp_path / "docs/guide.md").write_text(f"[text]({link})")
    settings = (ROOT / "mkdocs.yml").read_text(encoding="utf-8").partition("\nnav:")[0]
    (tmp_path / "mkdocs.yml").write_text(settings)
    assert "absent" in run(sys.executable, "-m", "mkdocs", "build", status=1, cwd=tmp_path)
