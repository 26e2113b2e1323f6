"""The first stage: turns a spec file into a `model.Spec`, or raises `InputError` with its mistakes.

document   YAML text to a tree with positions, within the limits
files      the files of a spec, each with what it includes
extends    those merged into one tree
shape      the tree against `schema`
types, operations, rewrites, backends, tables    each section into the model
structs    their layouts, and the operations that go by field
fixed, names    what the templates rely on
keep       the trimmed spec
expressions    which of the library's names each piece of C++ sees
migration  all that a file of version 1 needs
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from atomsmith import model
from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import schema, tables
from atomsmith.spec.backends import check_vendors, refuse_without_folder, resolve_backend
from atomsmith.spec.expressions import bind_names
from atomsmith.spec.extends import merge_chain, take_from_bundled
from atomsmith.spec.files import read_chain
from atomsmith.spec.fixed import Fixed, check_counts
from atomsmith.spec.keep import apply_keep
from atomsmith.spec.migration import Migration
from atomsmith.spec.names import check_names, check_reduce_names
from atomsmith.spec.operations import OperationTable
from atomsmith.spec.rewrites import resolve_rewrites
from atomsmith.spec.shape import check_shape
from atomsmith.spec.table_methods import resolve_table_methods
from atomsmith.spec.template_files import backend_folders
from atomsmith.spec.tree import Place, Problems
from atomsmith.spec.types import TypeTable


def load_spec(path: Path, templates: Iterable[Path] = ()) -> model.Spec:
    return load_with_files(path, templates)[0]


def load_with_files(path: Path, templates: Iterable[Path] = ()) -> tuple[model.Spec, list[Path]]:
    """The spec, and every spec file that was read for it. `templates` are folders with more back ends."""
    folders = backend_folders(templates)
    problems = Problems()
    chain = read_chain(path, problems)
    bundled = chain[-1]
    extends_bundled = bundled.location.file.path == BUNDLED_SPEC
    if not extends_bundled:
        (bundled,) = read_chain(BUNDLED_SPEC, problems, layer=-len(chain))
    migration = Migration(chain, problems)
    tree = merge_chain(migration.upgrade_files(), problems)
    if not extends_bundled:
        take_from_bundled(tree, bundled, problems)
    root = Place(tree, problems, tree.location)
    fixed = Fixed(bundled)
    check_counts(root, migration.uncounted)
    fixed.refuse_additions(root)
    refuse_without_folder(root, folders)
    document = check_shape(root)
    fixed.check(document, root)
    spec = _resolve(migration.upgrade_document(document, root), folders, root)
    problems.raise_if_any()
    spec = migration.upgrade_spec(bind_names(spec, bundled))
    check_reduce_names(spec, root / "operations")
    problems.raise_if_any()
    return spec, list(dict.fromkeys(problems.files))


def _resolve(document: schema.Document, folders: Mapping[str, Path], root: Place) -> model.Spec:
    check_vendors(document, folders, root / "types")
    check_names(document, root)
    types = TypeTable(document.types, root / "types")
    operations = OperationTable(document.operations, types, root / "operations")
    spec = model.Spec(
        namespace=document.namespace,
        orders={n: model.Order(n, e.doc, e.acquires, e.releases) for n, e in document.orders.items()},
        scopes=tables.resolve_scopes(document, root / "scopes"),
        spaces={n: model.Region(n, e.doc, e.within) for n, e in document.spaces.items()},
        types=types.types,
        primitives={n: model.Primitive(n, e.doc, e.intrinsic) for n, e in document.primitives.items()},
        operations=operations.operations,
        rewrites=resolve_rewrites(document.rewrites, types, operations, root / "rewrites"),
        table_methods=resolve_table_methods(
            document.table_methods, types, operations, root / "table_methods"
        ),
        backends={
            n: resolve_backend(n, folders[n], document, types, operations, root / "backends" / n)
            for n in document.backends
        },
        passes={n: e.when for n, e in document.backends.items()},
        units={n: model.Unit(n, e.doc) for n, e in document.units.items()},
        origins={n: tables.resolve_origin(n, document, root / "origins" / n) for n in document.origins},
        interop={n: tables.resolve_interop(n, document, root / "interop" / n) for n in document.interop},
        compilers=document.compilers,
        macros={n: tables.resolve_macro(n, document, root / "macros" / n) for n in document.macros},
    )
    return apply_keep(spec, document.keep, types, root) if document.keep else spec
