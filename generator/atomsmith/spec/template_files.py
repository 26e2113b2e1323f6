"""Finds the templates: the bundled ones, and the folders of back ends that a user adds."""

from collections.abc import Iterable
from pathlib import Path

from atomsmith.dialect import dialect_file
from atomsmith.errors import InputError
from atomsmith.model import Spec
from atomsmith.resources import TEMPLATES, files_in

BACKENDS = "backends"

_SUFFIXES = (".j2", ".hpp", ".h", ".cuh", ".cpp", ".build", ".options")
"""Anything else is not a template: a dialect, or a note."""


def backend_folders(added: Iterable[Path]) -> dict[str, Path]:
    """By the back end's name. Of two with one name the later wins, and the bundled ones come first."""
    folders: dict[str, Path] = {}
    for root in (TEMPLATES, *added):
        if not (root / BACKENDS).is_dir():
            raise InputError(f"--templates: {root / BACKENDS} is not a folder")
        folders |= {
            path.name: path for path in sorted((root.resolve() / BACKENDS).iterdir()) if path.is_dir()
        }
    return folders


def templates_of(spec: Spec) -> dict[str, Path]:
    """Each file by the name under which templates import it."""
    folders = {path.name: path for path in TEMPLATES.glob("[!.]*") if path.name != BACKENDS}
    folders |= {f"{BACKENDS}/{name}": backend.folder for name, backend in spec.backends.items()}
    return {
        f"{prefix}/{name}": path
        for prefix in sorted(folders)
        for name, path in files_in(folders[prefix], _SUFFIXES).items()
    }


def added_files(spec: Spec) -> list[Path]:
    """The templates and dialects that are not bundled."""
    dialects = filter(Path.is_file, (dialect_file(backend.folder) for backend in spec.backends.values()))
    return [path for path in (*templates_of(spec).values(), *dialects) if not path.is_relative_to(TEMPLATES)]
