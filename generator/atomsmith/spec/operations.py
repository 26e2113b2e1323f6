"""Resolves each operation into one rule for each type that it exists for."""

import dataclasses
from collections.abc import Mapping

from atomsmith.errors import listing
from atomsmith.model import Example, Operation, Rule, Type
from atomsmith.spec import schema
from atomsmith.spec.examples import resolve_example
from atomsmith.spec.extends import OTHERWISE
from atomsmith.spec.structs import rule_by_field
from atomsmith.spec.tree import Place
from atomsmith.spec.types import GROUPS, TypeTable

_CLOSED_ON_BOOL = ("and", "or", "xor", "min", "max", "mul")


def _is_narrowed(entry: schema.Operation, at: Place, inherited: Place) -> bool:
    """Whether a later spec replaced the list of types, which may leave a formula or an example unused."""
    return entry.types is not None and (at / "types").layer > inherited.layer


def _borrow(operation: str, rule: Rule, type_: Type) -> Rule:
    if operation not in _CLOSED_ON_BOOL and type_.is_bool:
        # The byte's instructions could store what is no `bool`, so only the formula carries over.
        return Rule(rule.result, rule.algebra & {"commutative"}, identity=None)
    return dataclasses.replace(rule, borrowed=True)


class OperationTable:
    def __init__(self, entries: Mapping[str, schema.Operation], types: TypeTable, at: Place) -> None:
        self.at = at
        self._types = types
        self.formulas: dict[tuple[str, str], Place] = {}
        """Where the formula of each operation and type stands."""
        self._listed = {
            name: (types.at / name / "operations").each_known("operation", listed, entries)
            for name in types.types
            if (listed := types.entries[name].operations) is not None
        }
        self.operations = {name: self._resolve(name, entry, at / name) for name, entry in entries.items()}
        # A field may name any operation, also one that comes later.
        for name, entry in entries.items():
            rules = {**self.operations[name].rules, **self._rules_by_field(name, entry, at / name)}
            self.operations[name] = dataclasses.replace(
                self.operations[name],
                rules={each: rules[each] for each in types.types if each in rules},
                examples=self._examples(name, entry, rules, at / name),
            )

    def _rules_by_field(self, name: str, entry: schema.Operation, at: Place) -> dict[str, Rule]:
        for key in ("algebra", "identity", "tolerance"):
            if entry.by_field and not entry.result and OTHERWISE in getattr(entry, key):
                (at / key).report_key(
                    f"`{name}` has no formula, so its `{key}` follows from its fields' operations"
                )
        rules = {}
        for type_name, steps in entry.by_field.items():
            place = at / "by_field" / type_name
            if not place.refers("type", type_name, self._types.types, key=True):
                continue
            type_ = self._types.types[type_name]
            if type_.kind != "struct":
                place.report_key(f"`by_field` is for structs, and `{type_name}` is of kind `{type_.kind}`")
                continue
            for key in ("result", "algebra", "identity", "tolerance"):
                if type_name in getattr(entry, key):
                    (at / key / type_name).report_key(
                        f"`{type_name}` goes by field, so its `{key}` follows from its fields' operations"
                    )
            if rule := rule_by_field(type_, steps, self.operations, place):
                rules[type_name] = rule
                self.formulas[name, type_name] = place
        return rules

    def _examples(
        self, name: str, entry: schema.Operation, rules: Mapping[str, Rule], at: Place
    ) -> tuple[Example, ...]:
        examples = []
        for index, example in enumerate(entry.examples):
            place = at / "examples" / index
            if not (place / "type").refers("type", example.type, self._types.types):
                continue
            if example.type not in rules:
                is_meant = self._is_spelt_right(entry) and example.type not in entry.by_field
                if is_meant and not _is_narrowed(entry, at, place):
                    (place / "type").report(
                        f"`{name}` does not exist for `{example.type}`; add it to `types`"
                    )
            elif place.layer >= self.formulas[name, example.type].layer:
                examples.append(resolve_example(example, self._types, place))
        return tuple(example for example in examples if example)

    def _resolve(self, name: str, entry: schema.Operation, at: Place) -> Operation:
        """With the rules that have a formula, and no examples."""
        for key in ("result", "algebra", "identity", "tolerance"):
            self._types.check_keys(getattr(entry, key), at / key)
        return Operation(
            name=name,
            doc=entry.doc or (f"Applies the formula of `{name}`." if entry.result else "Reduces each field."),
            tag=entry.tag or name,
            reduce_name=f"reduce_{name}",
            rules=self._rules(name, entry, at),
            operator=entry.operator,
            intrinsic=entry.intrinsic,
            offsets_pointers=entry.offsets_pointers,
            includes=tuple(dict.fromkeys(entry.includes)),
            examples=(),
        )

    def _is_spelt_right(self, entry: schema.Operation) -> bool:
        """If not, that is reported, and whatever the operation lacks may only follow from it."""
        names = (*(entry.types or ()), *entry.result, *entry.by_field)
        return all(name in self._types.selectors or name == OTHERWISE for name in names)

    def _rules(self, name: str, entry: schema.Operation, at: Place) -> dict[str, Rule]:
        table = self._types
        keys = [key for key in entry.result if key in table.selectors]
        named = {key for key in keys if key not in GROUPS}
        selected = set(table.members(keys if entry.types is None else entry.types, at / "types"))
        selected -= set((at / "without").each_known("type", entry.without, table.types))
        named.update(entry.types or ())

        rules: dict[str, Rule] = {}
        for type_name, type_ in table.types.items():
            if type_.kind == "struct" and type_name in entry.by_field:
                continue
            listed = name in self._listed.get(type_name, ())
            base = type_.computed_as or type_.stored_as
            if listed and base not in rules and type_name not in named:
                (table.at / type_name / "operations").report(f"`{name}` does not exist for `{base}`")
            elif listed and not type_.computed_as and base in rules:
                if type_name in entry.result:
                    (at / "result" / type_name).report_key(
                        f"`{type_name}` borrows `{name}` from `{base}`; to give it a formula of its own, "
                        f"take `{name}` out of its `operations`"
                    )
                rules[type_name] = _borrow(name, rules[base], type_)
                self.formulas[name, type_name] = self.formulas[name, base]
            elif listed or type_name in named or type_name in selected:
                element = type_.element if type_.kind == "vector" else None
                if element and table.types[element].kind == "encoded" and not table.groups_of(element):
                    # No group covers such an element, so the vector has just what the element has.
                    if element in rules and type_name not in entry.result:
                        rules[type_name] = dataclasses.replace(rules[element], borrowed=False)
                        self.formulas[name, type_name] = self.formulas[name, element]
                    if type_name in rules or type_name not in named:
                        continue
                if rule := self._own_rule(name, type_name, entry, at):
                    rules[type_name] = rule

        if self._is_spelt_right(entry):
            self._check_every_formula_counts(name, entry, rules, at)
        return rules

    def _check_every_formula_counts(
        self, name: str, entry: schema.Operation, rules: Mapping[str, Rule], at: Place
    ) -> None:
        if not rules and not entry.types and not entry.by_field and entry.result.keys() <= {OTHERWISE}:
            at.report_key(f"`{name}` exists for no type; list some under `types`, such as `[u32, u64]`")
        for group in (key for key in entry.result if key in GROUPS):
            place = at / "result" / group
            winners = [self.formulas[name, each] for each in rules if group in self._types.groups_of(each)]
            if any(self.formulas[name, each].path == place.path for each in rules):
                continue
            if not winners:
                if not _is_narrowed(entry, at, place):
                    place.report_key(f"no type of `{name}` is `{group}`; add the group to `types`")
            elif all(winner.layer < place.layer for winner in winners):
                keys = listing(dict.fromkeys(winner.path[-1] for winner in winners))
                place.report_key(f"this has no effect, since the inherited {keys} are more specific")

    def _own_rule(self, name: str, type_name: str, entry: schema.Operation, at: Place) -> Rule | None:
        key = self._types.key_for(type_name, entry.result)
        if key is None:
            if self._is_spelt_right(entry):
                group = (type_name, *self._types.groups_of(type_name))[-1]
                (at / "result").report_key(f"`{name}` has no `result` for `{group}`")
            return None
        formula = self.formulas[name, type_name] = at / "result" / key

        def stated(field: str) -> str | None:
            """What an extended spec says of its own formula need not be true of the one that replaces it."""
            found = self._types.key_for(type_name, getattr(entry, field))
            return found if found and (at / field / found).layer >= formula.layer else None

        laws_key, identity_key = stated("algebra"), stated("identity")
        laws = frozenset(entry.algebra[laws_key] if laws_key else ())
        identity = (
            (at / "identity" / identity_key).code(entry.identity[identity_key]) if identity_key else None
        )

        own_names = {type_name, self._types.scalar_of(type_name).name}
        is_integer = self._types.kind_seen(type_name) in ("signed", "unsigned")
        if self._types.has_own_encoding(type_name):
            if identity_key not in own_names:
                identity = None
            if laws_key not in own_names and is_integer:
                laws = frozenset()
            elif laws_key not in own_names and "idempotent" not in laws:
                # Folded operands are encoded, where they can saturate. A selection leaves them as they are.
                is_meant = own_names & {key, *(entry.types or ())}
                if not is_meant or (at / "algebra").layer < (self._types.at / type_name).layer:
                    laws -= {"associative"}
        if identity and is_integer and "not_a_number<T>" in identity.text:
            identity = None
        tolerance_key = stated("tolerance")
        tolerance = entry.tolerance[tolerance_key] if tolerance_key else 0
        return Rule(formula.code(entry.result[key]), laws, identity, tolerance=tolerance)

    def has_newer_formula(self, operation: str, type_name: str, row: Place) -> bool:
        """Whether a spec that extends the one with this instruction or rewrite gave the cell its formula."""
        formula = self.formulas.get((operation, type_name))
        return formula is not None and formula.layer > (row / "types").layer

    def report_newer_formula(self, operation: str, type_name: str, row: Place) -> None:
        self.formulas[operation, type_name].report(
            f"this changes `{operation}` where an inherited instruction or rewrite would go on computing the "
            "old result; add an operation under a new name"
        )
