"""A spec means the same however an editor or a tool has saved it."""

import json
import re

import pytest
from ruamel.yaml import YAML

from atomsmith.resources import BUNDLED_SPEC
from atomsmith.spec import load_spec

BLOCK = """\
version: 1
extends: default
operations:
  first:
    doc: Adds à la carte 🙂
    types:
      - u8
      - f32
    result: old + operand
    examples:
      - type: u8
        old: 255
        operand: 0
        new: 255
  second:
    doc: Adds à la carte 🙂
    types:
      - u8
      - f32
    result: old - operand
"""
ANCHORED = """\
version: 0x1
extends: "default"
operations:
  first:
    <<: &common
      doc: |
        Adds à la
        carte 🙂
      types: &types [u8, f32]
      result: >-
        old +
        operand
    examples: {type: u8, old: 0xFF, operand: 0.0, new: !!int 255}
  second: {result: 'old - operand', <<: [*common, {types: [u64]}]}
"""
FORMS = {
    "byte-order mark": "\ufeff" + BLOCK,
    "CRLF": BLOCK.replace("\n", "\r\n"),
    "CR": BLOCK.replace("\n", "\r"),
    "no final newline": BLOCK.rstrip(),
    "comments and blank lines": BLOCK.replace("\n", "  # note\n\n"),
    "wider indent": re.sub(r"(?m)^ +", lambda spaces: spaces[0] * 2, BLOCK).replace("- type", "-   type"),
    "document markers": f"%YAML 1.2\n---\n{BLOCK}...\n",
    "trailing separator": f"{BLOCK}---\n",
    "JSON": json.dumps(YAML(typ="safe").load(BLOCK)),
    "anchors, merge keys and flow": ANCHORED,
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_the_form_makes_no_difference(tmp_path, text):
    path = tmp_path / "my.yaml"
    path.write_bytes(BLOCK.encode())
    expected = repr(load_spec(path))
    path.write_bytes(text.encode())
    assert repr(load_spec(path)) == expected


def test_a_windows_checkout_of_the_bundled_spec_is_still_the_bundled_spec(tmp_path, bundled):
    path = tmp_path / "copy.yaml"
    path.write_bytes(b"\xef\xbb\xbf" + BUNDLED_SPEC.read_bytes().replace(b"\n", b"\r\n"))
    assert repr(load_spec(path)) == repr(bundled)
