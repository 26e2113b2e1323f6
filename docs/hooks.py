"""MkDocs' hooks. Each page keeps its path in the checkout, so that one link works there and on the site."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

PAGES = ("*.md", "docs/*.md", "docs/*.svg", "docs/*.css", "generated/docs/*.md")
LINK_TO_SOURCE = re.compile(r"(?<=\]\()(?![^)]*\.(?:md|svg)\b)[\w./-]+(?=\))")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    root = Path(config.docs_dir).parent
    pages = [
        File(path.relative_to(root).as_posix(), str(root), config.site_dir, config.use_directory_urls)
        for pattern in PAGES
        for path in sorted(root.glob(pattern))
    ]
    linked = {
        posixpath.normpath(posixpath.join(posixpath.dirname(page.src_uri), link))
        for page in pages
        for link in LINK_TO_SOURCE.findall(page.content_string)
    }
    sources = [_listing(root, name, config) for name in sorted(linked) if (root / name).is_file()]
    of_theme = [file for file in files if file.src_dir != config.docs_dir]
    return Files([*of_theme, *pages, *sources])


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    return markdown if page.file.generated_by else LINK_TO_SOURCE.sub(r"\g<0>.md", markdown)


def _listing(root: Path, name: str, config: MkDocsConfig) -> File:
    """A page that shows a source file, which a browser would otherwise download."""
    path = root / name
    language = {".hpp": "cpp", ".cu": "cpp"}.get(path.suffix, path.suffix[1:])
    code = path.read_text(encoding="utf-8")
    text = f"---\nsearch: {{exclude: true}}\n---\n# {name}\n\n````{language}\n{code}````\n"
    return File.generated(config, f"{name}.md", content=text, inclusion=InclusionLevel.NOT_IN_NAV)
