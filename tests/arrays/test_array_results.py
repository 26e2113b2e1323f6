"""Each function gives what NumPy's `ufunc.at` gives."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from atomsmith.arrays import ScatterPlan, scatter_arg, scatter_count, scatter_mean, scatter_reduce

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def sample(dtype="float32", row=(), size=37, count=5000, index_dtype="int64"):
    """Small whole numbers, whose sums are exact in any order. The last row gets no value."""
    random = numpy.random.default_rng(1)
    out = random.integers(-3, 4, (size, *row)).astype(dtype)
    index = random.integers(0, size - 1, count).astype(index_dtype)
    return out, index, random.integers(-3, 4, (count, *row)).astype(dtype)


def at(ufunc, out, index, values):
    expected = out.copy()
    with numpy.errstate(invalid="ignore"):
        ufunc.at(expected, index, values)
    return expected


def reduced(arrays, out, index, values, *operation, **options):
    result = arrays.put(out)
    scatter_reduce(result, arrays.put(index), arrays.put(values), *operation, **options)
    return arrays.get(result)


@pytest.mark.parametrize(
    ("operation", "ufunc", "dtype", "index_dtype", "row"),
    [
        ("add", numpy.add, "float32", "int64", ()),
        ("add", numpy.add, "float32", "int64", (1,)),
        ("add", numpy.add, "float32", "int64", (3,)),
        ("add", numpy.add, "float32", "int64", (4, 32)),
        ("add", numpy.add, "float16", "int32", ()),
        ("add", numpy.add, "int64", "int64", ()),
        ("mul", numpy.multiply, "int16", "uint8", ()),
        ("xor", numpy.bitwise_xor, "uint8", "int16", ()),
        ("and", numpy.logical_and, "bool", "int32", ()),
    ],
)
def test_an_operation(operation, ufunc, dtype, index_dtype, row, arrays):
    out, index, values = sample(dtype, row, count=150, index_dtype=index_dtype)
    assert_array_equal(reduced(arrays, out, index, values, operation), at(ufunc, out, index, values))


@pytest.mark.parametrize("row", [(), (2,)])
def test_complex_numbers(row, arrays):
    out, index, values = sample("complex64", row)
    values += 1j * values[::-1]
    assert_array_equal(reduced(arrays, out, index, values), at(numpy.add, out, index, values))


@pytest.mark.parametrize(("operation", "ufunc"), [("max", numpy.fmax), ("fmaximum", numpy.maximum)])
def test_max_skips_nan_and_fmaximum_keeps_it(operation, ufunc, arrays):
    out, index, values = sample(count=100)
    values[::9] = numpy.nan
    assert_array_equal(reduced(arrays, out, index, values, operation), at(ufunc, out, index, values))


@pytest.mark.parametrize("size", [2, 1000, 300_000])
@pytest.mark.parametrize("threads", [None, 1, 3])
def test_a_large_input(size, threads, arrays):
    out, index, values = sample(size=size, count=1_000_000)
    expected = out + numpy.bincount(index, values, size)
    assert_array_equal(reduced(arrays, out, index, values, threads=threads), expected)


def test_a_hot_sum_in_16_bits_does_not_stall(arrays):
    ones = numpy.ones(40_000, "float16")
    result = reduced(arrays, numpy.zeros(1, "float16"), numpy.zeros(len(ones), "int32"), ones)
    assert result.tolist() == [40_000]


def test_a_reproducible_sum_has_the_bits_of_the_cpu_in_any_order(arrays):
    random = numpy.random.default_rng(2)
    out, index, _ = sample(count=100_000)
    values = random.lognormal(0, 4, len(index)).astype("float32")
    expected = out.copy()
    scatter_reduce(expected, index, values, reproducible=True, threads=1)
    assert_allclose(expected, out + numpy.bincount(index, values, len(out)), rtol=1e-6)
    order = random.permutation(len(index))
    assert (
        reduced(arrays, out, index[order], values[order], reproducible=True).tobytes() == expected.tobytes()
    )


def test_the_mean_leaves_a_row_with_no_values(arrays):
    out, index, values = sample(row=(3,))
    result = arrays.put(out)
    scatter_mean(result, arrays.put(index), arrays.put(values))
    expected = [*(values[index == key].mean(axis=0, dtype="float64") for key in range(len(out) - 1)), out[-1]]
    assert_allclose(arrays.get(result), expected, rtol=1e-6)


def test_counts_are_added(arrays):
    counts, index, _ = sample("int64")
    result = arrays.put(counts)
    scatter_count(result, arrays.put(index))
    assert_array_equal(arrays.get(result), counts + numpy.bincount(index, minlength=len(counts)))


@pytest.mark.parametrize("count", [0, 5000])
def test_the_first_winner_is_found(count, arrays):
    _, index, values = sample(row=(3,), count=count)
    out = numpy.full((37, 3), numpy.inf, "float32")
    out[0] = -9  # No value beats it.
    result, positions = arrays.put(out), arrays.put(numpy.full(out.shape, 77, "int32"))
    scatter_arg(result, positions, arrays.put(index), arrays.put(values), "min")

    expected = numpy.full(out.shape, -1)
    for key in set(index) - {0}:
        members = numpy.flatnonzero(index == key)
        expected[key] = members[values[members].argmin(axis=0)]
    assert_array_equal(arrays.get(result), at(numpy.minimum, out, index, values))
    assert_array_equal(arrays.get(positions), expected)


@pytest.mark.parametrize(("size", "count", "row"), [(5, 0, ()), (0, 0, ()), (5, 4, (0,))])
def test_empty_arrays(size, count, row, arrays):
    out, values = numpy.ones((size, *row), "float32"), numpy.ones((count, *row), "float32")
    assert_array_equal(reduced(arrays, out, numpy.zeros(count, "int64"), values), out)


@pytest.mark.parametrize("shape", [(), (6, 5)])
def test_an_index_of_any_shape(shape, arrays):
    out, index, values = sample(row=(3,), count=numpy.prod(shape, dtype=int))
    index, values = index.reshape(shape), values.reshape(*shape, 3)
    assert_array_equal(reduced(arrays, out, index, values), at(numpy.add, out, index, values))


@pytest.mark.parametrize("bad", [37, -1, 2**32, -(2**63)])
def test_a_bad_index_raises_and_touches_nothing_else(bad, arrays):
    out, index, values = sample()
    index[[7, 900]] = bad
    guarded = arrays.put(numpy.pad(out, 8))
    message = f"index[7] is {bad}, and `out` has 37 rows; 2 of 5000 indices"
    with pytest.raises(IndexError, match=re.escape(message)):
        scatter_reduce(guarded[8:-8], arrays.put(index), arrays.put(values))
    good = index != bad
    expected = at(numpy.add, out, index[good], values[good])
    assert_array_equal(arrays.get(guarded), numpy.pad(expected, 8))
    # The next call is not blamed.
    assert_array_equal(reduced(arrays, out, index[good], values[good]), expected)


def test_every_index_is_bad_for_an_empty_output(arrays):
    _, index, values = sample()
    with pytest.raises(IndexError, match="has 0 rows"):
        reduced(arrays, numpy.zeros(0, "float32"), index, values)


def test_an_index_that_is_skipped(arrays):
    out, index, values = sample()
    index[::3] = -1
    kept = index != -1
    assert_array_equal(
        reduced(arrays, out, index, values, skip=-1), at(numpy.add, out, index[kept], values[kept])
    )
    index[4] = -2
    with pytest.raises(IndexError, match=re.escape("index[4] is -2, and `out` has 37 rows; 1 of")):
        reduced(arrays, out, index, values, skip=-1)


def test_a_plan_stands_in_for_its_index(arrays):
    out, index, values = sample(row=(4,))
    plan, result = ScatterPlan(arrays.put(index), len(out)), arrays.put(out)
    for _ in range(2):
        scatter_reduce(result, plan, arrays.put(values))
    assert_array_equal(arrays.get(result), at(numpy.add, out, index, 2 * values))
    with pytest.raises(ValueError, match="made for 37 rows, and `out` has 36"):
        scatter_reduce(result[1:], plan, arrays.put(values))
    with pytest.raises(ValueError, match="give `skip` to the plan"):
        scatter_reduce(result, plan, arrays.put(values), skip=-1)
    with pytest.raises(IndexError, match="has 5 rows"):
        ScatterPlan(arrays.put(index), 5)


def test_one_number_as_the_values(arrays):
    out, index, _ = sample()
    result = arrays.put(out)
    scatter_reduce(result, arrays.put(index), 0.5)
    assert_array_equal(arrays.get(result), at(numpy.add, out, index, 0.5))


def test_16_bit_values_into_a_wider_output(arrays):
    out, index, values = sample()
    values = (values + 2000).astype("float16")
    assert_array_equal(
        reduced(arrays, out, index, values), at(numpy.add, out, index, values.astype("float32"))
    )


def test_strided_inputs(arrays):
    out, index, values = sample()
    result = arrays.put(out)
    scatter_reduce(result, arrays.put(index)[1::2], arrays.put(values.reshape(-1, 2))[:, 0])
    assert_array_equal(arrays.get(result), at(numpy.add, out, index[1::2], values[::2]))


@pytest.mark.parametrize(
    "take",
    [lambda cube: cube[:, :, 0], lambda cube: cube.swapaxes(0, 1)[:, :, 1], lambda cube: cube[:, 1:, ::2]],
    ids=["one axis", "transposed", "sliced"],
)
def test_strided_rows(take, arrays):
    _, _, cube = sample(row=(20, 5), count=30)
    values = take(cube)
    out, index, _ = sample(row=values.shape[1:], count=len(values))
    result = arrays.put(out)
    scatter_reduce(result, arrays.put(index), take(arrays.put(cube)))
    assert_array_equal(arrays.get(result), at(numpy.add, out, index, values))


def test_one_column_of_a_table_is_reduced_into_another(arrays):
    table, index, _ = sample(row=(2,), count=37)
    result = arrays.put(table)
    scatter_reduce(result[:, 0], arrays.put(index.repeat(2))[::2], result[:, 1])
    table[:, 0] = at(numpy.add, table[:, 0], index, table[:, 1])
    assert_array_equal(arrays.get(result), table)


def test_reversed_and_broadcast_inputs():
    out, index, _ = sample()
    values = numpy.broadcast_to(numpy.float32(2), index.shape)
    expected = at(numpy.add, out, index[::-2], values[::2])
    scatter_reduce(out, index[::-2], values[::2])
    assert_array_equal(out, expected)


def test_the_unaligned_fields_of_packed_records():
    out, index, values = sample()
    records = numpy.zeros(len(index), [("flag", "u1"), ("key", "i8"), ("value", "f4")])
    records["key"], records["value"] = index, values
    result = numpy.frombuffer(bytearray(b"\0" + out.tobytes()), "float32", offset=1)
    scatter_reduce(result, records["key"], records["value"])
    assert_array_equal(result, at(numpy.add, out, index, values))


def test_calls_from_several_threads(arrays):
    out, index, values = sample(count=200_000)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda scale: reduced(arrays, out, index, scale * values), range(8)))
    assert_array_equal(results, [at(numpy.add, out, index, scale * values) for scale in range(8)])


def first_snippet(page):
    return (ROOT / page).read_text(encoding="utf-8").partition("```python\n")[2].partition("```")[0]


def test_the_snippet_of_the_readme(arrays):
    out, index, values = sample()
    names = {"sums": out, "peaks": out, "keys": index, "values": values}
    names = {name: arrays.put(array) for name, array in names.items()}
    exec(first_snippet("README.md"), names)
    assert_array_equal(arrays.get(names["sums"]), at(numpy.add, out, index, values))
    assert_array_equal(arrays.get(names["peaks"]), at(numpy.fmax, out, index, values))


def test_the_first_snippet_of_the_manual():
    names = {}
    exec(first_snippet("docs/python.md"), names)
    assert names["out"].tolist() == [5, 0, 2]
