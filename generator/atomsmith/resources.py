"""The files that ship with the generator: inside the package when installed, else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

BUNDLED_SPEC = _ROOT / "spec.yaml"
TEMPLATES = _ROOT / "templates"
KIT = _ROOT / "tests" / "kit"
INCLUDE = _ROOT / "generated" / "include"
CATALOGUE = _ROOT / "generated" / "docs" / "catalogue.jsonc"
VERSION = (_ROOT / "VERSION").read_text(encoding="utf-8").strip()
