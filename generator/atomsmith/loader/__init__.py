"""Turns a spec file into a `model.Spec`, or raises `InputError` with every mistake that it can find.

document   YAML text to a tree with positions, within the limits
extends    the files of a spec, merged into one tree
shape      the tree against `schema`
types, operations, rewrites, backends, tables    each section into the model
fixed, names    what the templates rely on
keep       the trimmed spec
"""

from pathlib import Path

from atomsmith import model
from atomsmith.loader import schema, tables
from atomsmith.loader.backends import resolve_backend
from atomsmith.loader.extends import merge_chain, read_chain
from atomsmith.loader.fixed import check_counts, check_fixed, refuse_additions
from atomsmith.loader.keep import apply_keep
from atomsmith.loader.names import check_names
from atomsmith.loader.operations import OperationTable
from atomsmith.loader.rewrites import resolve_rewrites
from atomsmith.loader.shape import check_shape
from atomsmith.loader.tree import Place, Problems
from atomsmith.loader.types import TypeTable


def load_spec(path: Path) -> model.Spec:
    return load_with_files(path)[0]


def load_with_files(path: Path) -> tuple[model.Spec, list[Path]]:
    """The spec, and every file that was read for it."""
    problems = Problems()
    chain = read_chain(path, problems)
    tree = merge_chain(chain, problems)
    root = Place(tree, problems, tree.location)
    check_counts(root)
    refuse_additions(root)
    spec = _resolve(check_shape(root), root)
    problems.raise_if_any()
    return spec, [node.location.file.path for node in chain]


def _resolve(document: schema.Document, root: Place) -> model.Spec:
    check_fixed(document, root)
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
        backends={
            n: resolve_backend(n, document, types, operations, root / "backends" / n)
            for n in document.backends
        },
        units={n: model.Unit(n, e.doc) for n, e in document.units.items()},
        origins={n: tables.resolve_origin(n, document, root / "origins" / n) for n in document.origins},
        interop={n: tables.resolve_interop(n, document, root / "interop" / n) for n in document.interop},
        compilers=document.compilers,
        macros={n: tables.resolve_macro(n, document, root / "macros" / n) for n in document.macros},
    )
    return apply_keep(spec, document.keep, types, root) if document.keep else spec
