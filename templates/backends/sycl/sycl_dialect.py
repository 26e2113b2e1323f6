"""Rows that call a member of `ref`, which is a `sycl::atomic_ref`."""

import re

from atomsmith.dialect import Dialect
from atomsmith.model import Form, Instruction


class Members(Dialect):
    needs_scopes = True

    def spell(self, row: Instruction, form: Form) -> str:
        member = re.fullmatch(r"ref\.(\w+)\([^()]*\)", row.code.text) if row.code else None
        return f"sycl::atomic_ref::{member[1]}" if member else super().spell(row, form)


DIALECT = Members()
