"""A probe is a function that makes one call, so that its assembly is the code of that call alone."""

from dataclasses import dataclass

from atomsmith.plan import Plan
from atomsmith.plan.conditions import Request
from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import load_spec

from .source_files import included

SPEC = load_spec(BUNDLED_SPEC)
PLAN = Plan(SPEC)

CPP_TYPES = {
    "i8": "signed char",
    "i16": "short",
    "i32": "int",
    "i64": "long long",
    "i128": "__int128",
    "u8": "unsigned char",
    "u16": "unsigned short",
    "u32": "unsigned",
    "u64": "unsigned long long",
    "u128": "unsigned __int128",
    "f32": "float",
    "f64": "double",
    "bool": "bool",
    "pointer": "int*",
    "argmin": "as::value_index<float, int, as::op::min>",
    "argmax": "as::value_index<float, int, as::op::max>",
    "argwide": "as::value_index<double, long long>",
}


def cpp_type(name):
    return CPP_TYPES.get(name, f"as::detail::raw<as::detail::types::{name}>")


@dataclass(frozen=True)
class Probe:
    operation: str
    """An operation, a primitive or `fence`."""
    type: str
    form: str = "fetch"
    """`fetch`, `store`, or `new` for the form that returns the new value."""
    order: str = "relaxed"
    scope: str = "device"
    space: str = "global"
    keep_subnormals: bool = False

    @property
    def name(self):
        words = [self.operation, self.type, self.form, self.order, self.scope, self.space]
        return "_".join(["probe", *words] + ["keep"] * self.keep_subnormals)

    def request(self, target, toolkit, space=None):
        form = "store" if self.form == "store" else "fetch"
        return Request(target, form, self.scope, space or self.space, self.keep_subnormals, toolkit)

    def rung(self, target, toolkit, space=None):
        return PLAN.resolve(self.operation, self.type, self.request(target, toolkit, space))

    @property
    def tags(self):
        tags = [f"as::order::{self.order}", f"as::scope::{self.scope}", f"as::space::{self.space}"]
        return tags + ["as::policy::keep_subnormals"] * self.keep_subnormals

    def assertion(self, target, toolkit):
        """Asserts that `lowering_v` and `is_native_v` agree with the plan about this call."""
        tag = SPEC.operations[self.operation].tag if self.operation in SPEC.operations else self.operation
        options = [f"{tag}_t" for tag in self.tags] + ["as::form::store_t"] * (self.form == "store")
        query = ", ".join([f"as::op::{tag}", f"{self.type}_cell", f"as::target::{target}", *options])
        lowering = self.rung(target, toolkit).lowering
        native = f"{'' if lowering == 'native' else '!'}as::is_native_v<{query}>"
        message = f"{self.name} is planned as {lowering} on {target}"
        return f'static_assert(as::lowering_v<{query}> == as::lowering::{lowering} && {native}, "{message}");'

    def definition(self):
        cell, tags = f"{self.type}_cell", ", ".join(self.tags)
        result, operand = cell, cell
        match self.operation:
            case "fence":
                result, body = "void", f"as::fence({', '.join(self.tags[:2])});"
            case "load":
                body = f"return as::load(p, {tags});"
            case "store":
                result, body = "void", f"as::store(p, v, {tags});"
            case "exchange":
                body = f"return as::exchange(p, v, {tags});"
            case "compare_exchange":
                body = f"auto seen = expected; as::compare_exchange_strong(p, seen, v, {tags}); return seen;"
            case name:
                function = {"fetch": f"fetch_{name}", "new": f"{name}_fetch", "store": f"store_{name}"}
                result = "void" if self.form == "store" else cell
                body = f"return as::{function[self.form]}(p, v, {tags});"
                if self.type == "pointer" and SPEC.operations[name].offsets_pointers:
                    operand = "long"
        earlier = "" if self.order == "relaxed" else "earlier_write(); "
        return f"PROBE {result} {self.name}({cell}* p, {operand} v, {cell} expected) {{ {earlier}{body} }}"


# OffloadBuild marks for the device what follows the last include in angle brackets.
PRELUDE = "#include <atomsmith/atomic.hpp>\n" + included("probe.hpp")
PRELUDE += "".join(f"using {name}_cell = {cpp_type(name)};\n" for name in SPEC.types)

# Turns the attribute off, so that an unavailable cell shows as a call and does not end the whole batch.
KEEP_GOING = "#define error(text) cold\n"


def translation_unit(probes, target, toolkit):
    """The probes, each with the assertion that the header's queries agree with the plan."""
    lines = [KEEP_GOING, PRELUDE]
    lines.append(f"static_assert(as::detail::is_same<as::target::current, as::target::{target}>);")
    for probe in probes:
        lines.append(probe.definition())
        if probe.operation != "fence":
            lines.append(probe.assertion(target, toolkit))
    return "\n".join(lines) + "\n"
