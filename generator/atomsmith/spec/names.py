"""Refuses names that would not compile: keywords, well-known macros, and two entries that give one name."""

import re
from collections.abc import Iterable

from atomsmith.model import SUFFIXED_KEYWORDS, Spec
from atomsmith.spec import schema
from atomsmith.spec.cpp_names import KEYWORDS
from atomsmith.spec.scalars import parse_name
from atomsmith.spec.tree import Place

_MACROS = ("EOF", "INFINITY", "NAN", "NULL", "assert", "errno", "linux", "stderr", "stdin", "stdout", "unix")
_RESERVED = dict.fromkeys(KEYWORDS, "a C++ keyword") | dict.fromkeys(
    _MACROS, "a predefined or standard macro"
)
_NAMESPACES = re.findall(
    r"\w+",
    """std cuda hip host main detail types op order scope space policy form target origin
    unit concepts interop intrinsics""",
)
_FUNCTIONS = ("fetch_update", "fetch_op", "op_fetch", "store_op")


def parse_namespace(value: str) -> str:
    name = parse_name(value)
    if name in _RESERVED:
        raise ValueError(f"`{name}` is {_RESERVED[name]}")
    if name in _NAMESPACES:
        raise ValueError(f"the namespace `{name}` would clash with a name that the headers rely on")
    return name


class _Scope:
    """The names of one C++ namespace."""

    def __init__(self, prefix: str = "", taken: Iterable[str] = ()) -> None:
        self._prefix = prefix
        self._owners = dict.fromkeys(taken, "the library itself")

    def claim(self, names: Iterable[str], at: Place, advice: str = "choose another name") -> None:
        report = at.report_key if isinstance(at.node.value, dict) else at.report
        for name in names:
            if name in _RESERVED:
                report(f"`{name}` is {_RESERVED[name]}; {advice}")
                return
            if name in self._owners:
                report(f"`{self._prefix}{name}` collides with the one from {self._owners[name]}; {advice}")
                return
            self._owners[name] = f"`{'.'.join(at.path)}`"


def check_names(document: schema.Document, root: Place) -> None:
    try:
        parse_namespace(document.namespace)
    except ValueError as error:
        (root / "namespace").report(str(error))
    _check_operations(document, root)

    for section in ("scopes", "units", "origins"):
        tags = _Scope(f"{section[:-1]}::")
        for name in getattr(document, section):
            tags.claim([name, f"{name}_t"], root / section / name)
    internal: list[tuple[Place, _Scope, Iterable[str]]] = [
        (root / "types", _Scope(), document.types),
        (root / "rewrites", _Scope(), document.rewrites),
    ]
    internal += [
        (root / "backends" / b / "instructions", _Scope(), e.instructions)
        for b, e in document.backends.items()
    ]
    for at, scope, names in internal:
        for name in names:
            scope.claim([f"{name}_" if name in SUFFIXED_KEYWORDS else name], at / name)
    for name in document.macros:
        if name.startswith(("DETAIL_", "WITH_")) or name in ("FORCE_FALLBACKS", "FORCE_PORTABLE"):
            (root / "macros" / name).report_key(f"`{name}` is reserved for the headers' own macros")
    targets = _Scope("target::", ["current", "none", "detail"])
    places = [
        root / "backends" / b / "targets" / t for b, entry in document.backends.items() for t in entry.targets
    ]
    for place in sorted(places, key=lambda place: place.layer):
        targets.claim([place.path[-1]], place)


def check_reduce_names(spec: Spec, at: Place) -> None:
    """The operations `reduce_a` and `a_fetch` would both give `reduce_a_fetch`."""
    functions = _Scope()
    for name, operation in spec.operations.items():
        functions.claim(filter(None, [f"{name}_fetch", operation.reduce_name]), at / name)


def _check_operations(document: schema.Document, root: Place) -> None:
    functions, tags = _Scope(taken=_FUNCTIONS), _Scope("op::", document.primitives)
    operators, intrinsics = _Scope("operator"), _Scope("intrinsics::")

    def claim_intrinsic(name: str | None, at: Place) -> None:
        if name:
            intrinsics.claim([name, f"{name}_block", f"{name}_system"], at / "intrinsic")

    for name, primitive in document.primitives.items():
        claim_intrinsic(primitive.intrinsic, root / "primitives" / name)
    for name, entry in document.operations.items():
        at = root / "operations" / name
        forms = [f"fetch_{name}", f"{name}_fetch", f"store_{name}"]
        functions.claim([*forms, *(f"atomic_{form}{end}" for form in forms for end in ("", "_explicit"))], at)
        tags.claim([entry.tag or name], at / "tag", "give the operation another `tag`, its name in `op::`")
        claim_intrinsic(entry.intrinsic, at)
        if entry.operator:
            operators.claim([entry.operator], at / "operator", "only one operation can have it")
