"""Brings files of version 1 up to the current format, so that no other code knows of versions.

A spec may mix versions, and each file keeps the meaning of its own.
docs/spec-reference.md lists what differs.

optional   entries that give way to those of a later file
formulas   the further names and rules of C++ expressions
"""

from collections.abc import Iterator
from dataclasses import replace

from atomsmith.model import Backend, Spec
from atomsmith.spec import schema
from atomsmith.spec.migration.formulas import upgrade_formulas
from atomsmith.spec.migration.optional import OptionalEntries
from atomsmith.spec.tree import Node, Place, Problems

_REDUX = ("add.u32", "and.b32", "or.b32", "xor.b32", "min.s32", "min.u32", "max.s32", "max.u32")


class Migration:
    """The loader calls the three `upgrade` methods in order. Without a file of version 1 they do nothing."""

    def __init__(self, chain: list[Node], problems: Problems) -> None:
        self._chain = chain
        self._old = [node for root in chain for node in _nodes(root) if node.location.file.version == 1]
        self._optional = OptionalEntries(problems)
        self._old_operations = _old_names(chain, ("operations",))
        self._old_rows = _old_names(chain, ("backends", "cuda", "instructions"))

    @property
    def uncounted(self) -> set[tuple[str, ...]]:
        """The paths of the entries that version 1 leaves out of its limits."""
        return self._optional.bundled

    def upgrade_files(self) -> list[Node]:
        if not self._old:
            return self._chain
        for node in self._old:
            if isinstance(node.value, str) and not node.value.isascii():
                node.value = _join_surrogates(node.value)
        return self._optional.take_from(self._chain)

    def upgrade_document(self, document: schema.Document, root: Place) -> schema.Document:
        return self._optional.give_way(document, root) if self._old else document

    def upgrade_spec(self, spec: Spec) -> Spec:
        if not self._old:
            return spec
        spec = upgrade_formulas(spec, {node.location.file.label for node in self._old})
        # `reduce_a_fetch` goes to an operation `reduce_a`, and `a_fetch` does without.
        taken = {f"{name}_fetch" for name in self._old_operations.intersection(spec.operations)}
        operations = {
            name: replace(each, reduce_name=None) if each.reduce_name in taken else each
            for name, each in spec.operations.items()
        }
        return replace(spec, operations=operations, backends=self._with_folds(spec))

    def _with_folds(self, spec: Spec) -> dict[str, Backend]:
        """Version 1 has no key `fold`: a row has the `redux` that goes by the name of its PTX."""
        backends = dict(spec.backends)
        if cuda := backends.get("cuda"):
            rows = dict(cuda.instructions)
            for name in self._old_rows.intersection(rows):
                row = rows[name]
                if row.mnemonic in _REDUX and row.operation in spec.operations:
                    rows[name] = replace(row, fold=f"redux.sync.{row.mnemonic}")
            backends["cuda"] = replace(cuda, instructions=rows)
        return backends


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.value if isinstance(node.value, list) else node.entries.values():
        yield from _nodes(child)


def _old_names(chain: list[Node], section: tuple[str, ...]) -> set[str]:
    entries = (item for root in chain for item in root.entries_at(*section).items())
    return {name for name, entry in entries if entry.location.file.version == 1}


def _join_surrogates(text: str) -> str:
    """JSON writes a character beyond 16 bits as two escapes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
