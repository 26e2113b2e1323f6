"""Resolves the rows of a back end's table, as far as its dialect allows them, and their errata."""

from collections.abc import Mapping
from dataclasses import dataclass

from atomsmith.dialect import Dialect
from atomsmith.errors import listing, unknown
from atomsmith.model import Erratum, Instruction, Where
from atomsmith.spec import schema
from atomsmith.spec.fields import parse_mnemonic
from atomsmith.spec.operations import OperationTable
from atomsmith.spec.tree import Place
from atomsmith.spec.types import TypeTable

_COMMON_KEYS = ("operation", "types", "where")


@dataclass(frozen=True)
class Rows:
    backend: str
    dialect: Dialect
    document: schema.Document
    types: TypeTable
    operations: OperationTable

    def instruction(self, name: str, at: Place) -> Instruction:
        entry = self.document.backends[self.backend].instructions[name]
        spelled_by, mnemonic = self._spelling(entry, at)
        covered = self.types.expand(entry.types, at / "types")
        if not entry.types:
            (at / "types").report("an instruction needs at least one type")
        known = [*self.document.primitives, *self.document.operations]
        if (at / "operation").refers("operation", entry.operation, known):
            for type_name in covered:
                _check_cell(entry.operation, type_name, self.types, self.operations, at)
        where = (self._where(each, at / "where" / index) for index, each in enumerate(entry.where))
        row = Instruction(
            name=name,
            operation=entry.operation,
            types=tuple(dict.fromkeys([*(each for each in entry.types if each in covered), *covered])),
            where=tuple(where) or (Where(),),
            spelled_by=spelled_by,
            code=(at / "code").code(entry.code) if entry.code else None,
            mnemonic=mnemonic,
            operand_type=entry.operand_type,
            emits=entry.emits,
            fold=entry.fold,
            fenced=entry.fenced,
        )
        for key, fault in self.dialect.row_faults(row, {self.types.types[each].bits for each in covered}):
            # A row whose types a later spec has replaced just has no use for the `fold` that it inherits.
            ((at / key).quiet_if_bundled() if key == "fold" else at / key).report(fault)
        return row

    def erratum(self, name: str, rows: Mapping[str, Instruction], at: Place) -> Erratum:
        entry = self.document.backends[self.backend].errata[name]
        touched: list[str] = []
        for index, wanted in enumerate(entry.instructions):
            parts = set(wanted.split("."))
            found = [
                row.name
                for row in rows.values()
                if wanted == row.name or (row.mnemonic and parts <= set(row.mnemonic.split(".")))
            ]
            if not found:
                (at / "instructions" / index).quiet_if_bundled().refers("instruction", wanted, rows)
            if entry.effect == "misses_cluster" and any(
                rows[row].operation in self.document.primitives for row in found
            ):
                (at / "instructions" / index).quiet_if_bundled().report(
                    "`misses_cluster` cannot apply to a primitive, since its loop is built on those"
                )
            touched += found
        unless = []
        for index, each in enumerate(entry.unless):
            place = at / "unless" / index
            for key in ("loop", "locked", "flushes_subnormals"):
                if getattr(each, key):
                    (place / key).report_key(f"`{key}` describes a row, and is no condition")
            where = self._where(each, place.quiet_if_bundled())
            if where.since or not each.since:  # Else it would spare every target, not those that are gone.
                unless.append(where)
        return Erratum(name, entry.doc, tuple(dict.fromkeys(touched)), entry.effect, tuple(unless))

    def _spelling(self, entry: schema.Instruction, at: Place) -> tuple[str, str | None]:
        """The key that spells the row, and its mnemonic unless that key is `code`."""
        allowed = [*_COMMON_KEYS, *self.dialect.spellings, *self.dialect.options]
        given = {key: value for key, value in entry if value not in (None, False)}
        strange = [key for key in given if key not in allowed]
        for key in strange:
            (at / key).report_key(
                f"this does not apply to a row of `{self.backend}`: {unknown('key', key, allowed)}"
            )
        keys = [key for key in self.dialect.spellings if key in given]
        if len(keys) > 1 or not (keys or strange):
            choices = listing(self.dialect.spellings, "or")
            at.report_key(f"an instruction of `{self.backend}` needs one key that spells it: {choices}")
        if not keys or keys[0] == "code":
            return "code", None
        try:
            return keys[0], parse_mnemonic(given[keys[0]])
        except ValueError as error:
            (at / keys[0]).report(str(error))
            return keys[0], None

    def _where(self, entry: schema.Where, at: Place) -> Where:
        document = self.document
        if entry.widest_scope is not None:
            (at / "widest_scope").refers("scope", entry.widest_scope, document.scopes)
        if "generic" in entry.spaces:
            (at / "spaces").report("a generic address is global or shared; to allow both, leave `spaces` out")
        return Where(
            since=(at / "since").each_known("target", entry.since, document.backends[self.backend].targets),
            spaces=(at / "spaces").each_known("space", entry.spaces, document.spaces),
            widest_scope=entry.widest_scope,
            forms=tuple(dict.fromkeys(entry.forms)),
            toolkit_from=entry.toolkit_from,
            toolkit_before=entry.toolkit_before,
            flushes_subnormals=entry.flushes_subnormals,
            loop=entry.loop,
            locked=entry.locked,
        )


def _check_cell(operation: str, type_name: str, types: TypeTable, table: OperationTable, at: Place) -> None:
    type_ = types.types[type_name]
    if operation not in table.operations:
        if type_.kind != "unsigned":
            (at / "types").report(f"`{operation}` works on bits: name `u{type_.bits}`, not `{type_name}`")
        return
    rule = table.operations[operation].rules.get(type_name)
    listed = table.at / operation / "types"
    if rule is None and listed.layer > (at / "types").layer:
        listed.report(
            f"this list replaces the inherited one, and leaves out types that `{operation}` has instructions "
            "for; to add a type name it under `result`, and to trim use `keep`"
        )
    elif rule is None:
        (at / "types").report(f"`{operation}` does not exist for `{type_name}`")
    elif rule.borrowed:
        (at / "types").report(f"`{type_name}` borrows `{operation}` from `{type_.stored_as}`; name that type")
    elif table.has_newer_formula(operation, type_name, at):
        table.report_newer_formula(operation, type_name, at)
