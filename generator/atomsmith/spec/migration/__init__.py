"""Brings files of version 1 up to the current format, so that no other code knows of versions.

A spec may mix versions, and each file keeps the meaning of its own.
docs/spec-reference.md lists what differs.

optional   entries that give way to those of a later file
formulas   the further names and rules of C++ expressions
"""

from collections.abc import Iterator
from dataclasses import replace

from atomsmith.model import Spec
from atomsmith.spec import schema
from atomsmith.spec.migration.formulas import upgrade_formulas
from atomsmith.spec.migration.optional import OptionalEntries
from atomsmith.spec.tree import Node, Place, Problems


class Migration:
    """The loader calls the three `upgrade` methods in order. Without a file of version 1 they do nothing."""

    def __init__(self, chain: list[Node], problems: Problems) -> None:
        self._chain = chain
        self._old = [node for root in chain for node in _nodes(root) if node.location.file.version == 1]
        self._optional = OptionalEntries(problems)
        self._old_operations = {
            name
            for root in chain
            if "operations" in root.entries
            for name, at in root.entries["operations"].keys.items()
            if at.file.version == 1
        }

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
        return replace(spec, operations=operations)


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.value if isinstance(node.value, list) else node.entries.values():
        yield from _nodes(child)


def _join_surrogates(text: str) -> str:
    """JSON writes a character beyond 16 bits as two escapes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
