"""The calls of one file share their long paths."""

import pytest

from .assembly import assembly_of
from .probes import PRELUDE
from .toolchains import cuda


@pytest.mark.parametrize("call", ["fetch_add((short*)p + i, 3)", "store_mul((double*)p + i, 3.0)"])
def test_call_sites_share_their_retry_loop(call, tmp_path):
    calls = "".join(f"{{ const int i = keys[{n}]; as::{call}; }}" for n in range(8))
    source = f"{PRELUDE}KERNEL eight(void* p, const int* keys) {{ {calls} }}"
    found = assembly_of(cuda("sm_90"), tmp_path, source)
    assert len(found["eight"].find(r"atom\S*cas")) == 8 and not found["eight"].looping
    assert sum(function.repeats(r"atom\S*cas") for function in found.values()) == 1
