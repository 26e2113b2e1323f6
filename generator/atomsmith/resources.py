"""The files that ship with the generator: inside the package when installed, else in the checkout."""

from collections.abc import Collection
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

BUNDLED_SPEC = _ROOT / "spec.yaml"
TEMPLATES = _ROOT / "templates"
KIT = _ROOT / "tests" / "kit"
INCLUDE = _ROOT / "generated" / "include"
CATALOGUE = _ROOT / "generated" / "docs" / "catalogue.jsonc"
VERSION = (_ROOT / "VERSION").read_text(encoding="utf-8").strip()


def files_in(folder: Path, suffixes: Collection[str]) -> dict[str, Path]:
    """By their sorted paths in the folder, and without what an editor or a file manager has left there."""
    paths = (path for path in folder.rglob("*") if path.suffix in suffixes and path.is_file())
    found = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: found[name] for name in sorted(found) if "/." not in f"/{name}"}
