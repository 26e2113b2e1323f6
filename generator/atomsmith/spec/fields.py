"""The kinds of value in a spec, as pydantic types. They see YAML scalars as their source text."""

from decimal import Decimal
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BeforeValidator, PlainValidator, WithJsonSchema

from atomsmith import model
from atomsmith.spec import scalars
from atomsmith.spec.extends import OTHERWISE

_T = TypeVar("_T")


class Shorthand:
    """Lets a field be written in a short form, which `expand` turns into the full one."""

    def __init__(self, expand: Any, short_schema: Any) -> None:
        self._validator = BeforeValidator(expand)
        self._short_schema = short_schema

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return self._validator.__get_pydantic_core_schema__(source, handler)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        full = handler(schema)
        return {"anyOf": [self._short_schema(full), full]}


def or_text(key: str) -> Shorthand:
    """A mapping that may be written as the value of its one required key."""
    return Shorthand(lambda value: {key: value} if isinstance(value, str) else value, lambda _: _STRING)


def _choice(what: str, literal: Any) -> BeforeValidator:
    return BeforeValidator(scalars.one_of(what, get_args(literal)))


def _pattern(pattern: str, expected: str) -> BeforeValidator:
    return BeforeValidator(scalars.matching(pattern, expected))


_STRING = {"type": "string"}
_SCALAR = WithJsonSchema({"type": ["string", "number"]})
_SCALAR_OR_MAPPING = WithJsonSchema({"type": ["string", "number", "object"]})

OneOrMore = Annotated[
    list[_T],
    Shorthand(lambda value: value if isinstance(value, list) else [value], lambda full: full["items"]),
]
ByType = Annotated[
    dict[str, _T],
    Shorthand(
        lambda value: value if isinstance(value, dict) else {OTHERWISE: value},
        lambda full: full["additionalProperties"],
    ),
]

Text = Annotated[str, BeforeValidator(scalars.parse_text)]
Name = Annotated[str, BeforeValidator(scalars.parse_name)]
Names = OneOrMore[Text]
Snippet = Annotated[str, BeforeValidator(scalars.parse_snippet), _SCALAR]
Expression = Annotated[str, BeforeValidator(scalars.parse_expression), _SCALAR]
Integer = Annotated[int, BeforeValidator(scalars.parse_integer)]
Count = Annotated[int, BeforeValidator(scalars.parse_count)]
Number = Annotated[Decimal, PlainValidator(scalars.parse_number), _SCALAR]
Value = Annotated[Decimal | dict[str, object], PlainValidator(scalars.parse_value), _SCALAR_OR_MAPPING]
Tolerance = Annotated[float, PlainValidator(scalars.parse_tolerance), _SCALAR]
Flag = Annotated[bool, BeforeValidator(scalars.parse_flag)]

Include = Annotated[str, _pattern(r"\w[\w.+-]*(/[\w.+-]+)*", "a header like `cmath`, without `<>` or quotes")]
_QUALIFIED = r"[A-Za-z_]\w*(::[A-Za-z_]\w*)*"
ClassName = Annotated[
    str, _pattern(rf"{_QUALIFIED}(<{_QUALIFIED}>)?", "a class's full name, like `c10::Half`")
]
parse_mnemonic = scalars.matching(r"\w+((\.|::)\w+)*", "an instruction's name, like `add.u32`")
Mnemonic = Annotated[str, BeforeValidator(parse_mnemonic)]
Processor = Annotated[
    str, _pattern(r"\w[\w.+-]*", "a processor as the compiler names it, like `gfx11-generic`")
]
ScopeName = Annotated[str, _pattern(r"[\w.:-]*", "a scope as the back end spells it, like `gpu`")]
Words = Annotated[str, _pattern(r"[A-Za-z0-9]+([ _][A-Za-z0-9]+)*", "words that can join into a C++ name")]

_Operator = Literal["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="]
_Error = Literal["unknown_target", "too_wide", "const_load"]
_Header = Literal["half"]

Algorithm = Annotated[model.Algorithm, _choice("algorithm", model.Algorithm)]
TableAlgorithm = Annotated[model.TableAlgorithm, _choice("algorithm", model.TableAlgorithm)]
Effect = Annotated[model.Effect, _choice("effect", model.Effect)]
ErrorName = Annotated[_Error, _choice("error", _Error)]
Form = Annotated[model.Form, _choice("form", model.Form)]
Header = Annotated[_Header, _choice("header", _Header)]
Kind = Annotated[model.Kind, _choice("kind", model.Kind)]
Law = Annotated[model.Law, _choice("law", model.Law)]
Operator = Annotated[_Operator, _choice("operator", _Operator)]
