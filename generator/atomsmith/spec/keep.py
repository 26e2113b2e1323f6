"""Trims a spec to the operations, types and back ends that are asked for, and what those depend on."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from atomsmith.model import Backend, Operation, Rewrite, Spec
from atomsmith.spec import schema
from atomsmith.spec.backends import with_lenders
from atomsmith.spec.rewrites import cells_used
from atomsmith.spec.tree import Place
from atomsmith.spec.types import TypeTable


def apply_keep(spec: Spec, keep: schema.Keep, table: TypeTable, root: Place) -> Spec:
    at = root / "keep"

    def kept(section: str, names: Collection[str]) -> set[str]:
        """An inherited `keep` does not hide what a later spec adds."""
        everything: Mapping[str, object] = getattr(spec, section)
        if getattr(keep, section) is None:
            return set(everything)
        return {n for n in everything if n in names or (root / section / n).layer > (at / section).layer}

    asked = (at / "operations").each_known(
        "operation", keep.operations or [], [*spec.operations, *spec.primitives]
    )
    operations = kept("operations", asked)
    types = kept("types", table.members(keep.types or [], at / "types"))
    backends = kept("backends", (at / "backends").each_known("back end", keep.backends or [], spec.backends))
    if keep.backends == []:
        (at / "backends").report("keep at least one back end")
    at.problems.raise_if_any()

    _pull_in_dependencies(spec, operations, types)
    trimmed = _trim(spec, operations, types, with_lenders(spec, backends))
    for index, name in enumerate(keep.operations or []):
        if name in spec.operations and name not in trimmed.operations:
            (at / "operations" / index).report(f"`{name}` exists for none of the types that are kept")
    return trimmed


def _pull_in_dependencies(spec: Spec, operations: set[str], types: set[str]) -> None:
    types.update(name for name, type_ in spec.types.items() if type_.kind == "unsigned")
    size = 0
    while size != len(operations) + len(types):
        size = len(operations) + len(types)
        for type_ in [spec.types[name] for name in types]:
            types.update(name for name in (type_.stored_as, type_.computed_as, type_.element) if name)
            types.update(field.type for field in type_.fields)
            for rules in [spec.operations[name].rules for name in operations if name in spec.operations]:
                operations.update(rules[type_.name].by_field if type_.name in rules else ())
            if type_.kind == "floating" and f"i{type_.bits}" in spec.types:
                types.add(f"i{type_.bits}")
            if type_.kind == "indexed":  # They are the layouts of one C++ template.
                types.update(name for name, other in spec.types.items() if other.kind == "indexed")
                if "min" in operations and "max" in spec.operations:  # Its instructions serve both.
                    operations.add("max")
        for rewrite in spec.rewrites.values():
            for operation in operations.intersection(rewrite.operations):
                for name in types.intersection(rewrite.types, spec.operations[operation].rules):
                    for used_operation, used_type in cells_used(rewrite, operation, spec.types[name]):
                        operations.add(used_operation)
                        types.add(used_type)


def _trim(spec: Spec, operations: set[str], types: set[str], backends: set[str]) -> Spec:
    kept = {
        name: replace(
            operation,
            rules={type_: rule for type_, rule in operation.rules.items() if type_ in types},
            examples=tuple(example for example in operation.examples if example.type in types),
        )
        for name, operation in spec.operations.items()
        if name in operations and types.intersection(operation.rules)
    }
    rewrites = (_trim_rewrite(rewrite, kept, types) for rewrite in spec.rewrites.values())
    subjects = {*kept, *spec.primitives}
    return replace(
        spec,
        types={name: type_ for name, type_ in spec.types.items() if name in types},
        operations=kept,
        rewrites={rewrite.name: rewrite for rewrite in rewrites if rewrite.operations},
        backends={
            n: _trim_backend(each, subjects, types) for n, each in spec.backends.items() if n in backends
        },
    )


def _trim_rewrite(rewrite: Rewrite, operations: Mapping[str, Operation], types: set[str]) -> Rewrite:
    covered = tuple(name for name in rewrite.types if name in types)
    return replace(
        rewrite,
        operations=tuple(
            name
            for name in rewrite.operations
            if name in operations and any(type_ in operations[name].rules for type_ in covered)
        ),
        types=covered,
        operands={name: code for name, code in rewrite.operands.items() if name in types},
    )


def _trim_backend(backend: Backend, subjects: set[str], types: set[str]) -> Backend:
    rows = {
        name: replace(row, types=tuple(type_ for type_ in row.types if type_ in types))
        for name, row in backend.instructions.items()
        if row.operation in subjects and types.intersection(row.types)
    }
    return replace(backend, instructions=rows)
