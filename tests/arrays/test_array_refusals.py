"""Misuse raises an error that names its cause, before anything is compiled or written."""

import re

import numpy
import pytest

from atomsmith.arrays import scatter_arg, scatter_count, scatter_mean, scatter_reduce


def zeros(*shape, dtype="float32"):
    return numpy.zeros(shape, dtype)


def ones(*shape, dtype="float32"):
    return numpy.ones(shape, dtype)


def of(dtype):
    return {"out": zeros(4, dtype=dtype), "values": ones(6, dtype=dtype)}


def raises(error, words):
    return pytest.raises(error, match=re.escape(words))


INDEX = ones(6, dtype="int64")
USUAL = {
    scatter_reduce: {"out": zeros(4), "index": INDEX, "values": ones(6)},
    scatter_mean: {"out": zeros(4), "index": INDEX, "values": ones(6)},
    scatter_count: {"counts": zeros(4, dtype="int64"), "index": INDEX},
    scatter_arg: {
        "out": zeros(4),
        "positions": zeros(4, dtype="int64"),
        "index": INDEX,
        "values": ones(6),
        "operation": "max",
    },
}
MISUSES = [
    (
        scatter_reduce,
        {"values": ones(6, dtype="float64")},
        TypeError,
        "holds float64, and `out` holds float32",
    ),
    (scatter_reduce, {"index": ones(6)}, TypeError, "`index` must hold integers, not float32"),
    (scatter_reduce, {"index": ones(6, dtype="bool")}, TypeError, "`index` must hold integers, not bool"),
    (
        scatter_reduce,
        {"index": [1] * 6},
        TypeError,
        "`index` must be a NumPy, CuPy or PyTorch array, not list",
    ),
    (scatter_reduce, of("int32") | {"values": 0.5}, TypeError, "is 0.5, which int32 cannot hold"),
    (scatter_reduce, of("uint8") | {"values": -1}, TypeError, "is -1, which uint8 cannot hold"),
    (scatter_reduce, {"values": 1j}, TypeError, "is 1j, which float32 cannot hold"),
    (scatter_reduce, {"values": ones(5)}, ValueError, "has the shape (5,), and needs (6,)"),
    (scatter_reduce, {"out": zeros(4, 3), "values": ones(6, 2)}, ValueError, "(6, 2), and needs (6, 3)"),
    (scatter_reduce, {"out": zeros()}, ValueError, "at least one dimension"),
    (scatter_reduce, {"operation": "maxx"}, ValueError, "did you mean `max`?"),
    (scatter_reduce, {"operation": "amax"}, ValueError, "did you mean `fmaximum`?"),
    (scatter_reduce, {"operation": numpy.add}, TypeError, "must be a name, such as 'add', not ufunc"),
    (scatter_reduce, {"operation": "xor"}, TypeError, "`xor` does not exist for `f32`"),
    (scatter_reduce, {"operation": "sub"}, ValueError, "not associative and commutative"),
    (
        scatter_reduce,
        {"operation": "add_sat", **of("int8")},
        ValueError,
        "`add_sat` on `i8` is not associative",
    ),
    (scatter_reduce, {"operation": "mul", "reproducible": True}, ValueError, "only a sum"),
    (scatter_reduce, {"threads": 0}, ValueError, "`threads` must be at least 1"),
    (scatter_reduce, {"cell_type": "f64"}, TypeError, "`f64` has 8 bytes, and the dtype float32 has 4"),
    (scatter_reduce, {"cell_type": "argmin"}, TypeError, "for arrays, use `scatter_arg`"),
    (scatter_arg, of("float64") | {"cell_type": "f32x2"}, TypeError, "has a winner of its own"),
    (scatter_reduce, {"cell_type": "float"}, ValueError, "did you mean `f32`?"),
    (scatter_reduce, {"spec": "no such spec.yaml"}, FileNotFoundError, "no such spec.yaml"),
    (scatter_mean, of("complex64"), TypeError, "a mean needs integers or real floating-point numbers"),
    (scatter_count, {"counts": zeros(4)}, TypeError, "`counts` must hold integers"),
    (scatter_count, {"counts": zeros(4, 2, dtype="int64")}, ValueError, "must have one dimension"),
    (scatter_arg, {"operation": "add"}, ValueError, "does not pick one of its operands"),
    (scatter_arg, {"positions": zeros(5, dtype="int64")}, ValueError, "(5,), and `out` has (4,)"),
    (scatter_arg, {"positions": zeros(4, dtype="uint8")}, TypeError, "hold -1 to 6, which uint8 cannot"),
    (
        scatter_arg,
        {"positions": zeros(4, dtype="int8"), "index": ones(128, dtype="int64"), "values": ones(128)},
        TypeError,
        "hold -1 to 128, which int8 cannot",
    ),
]


@pytest.fixture(autouse=True)
def nothing_is_compiled(tmp_path, monkeypatch):
    monkeypatch.setenv("ATOMSMITH_CACHE", str(tmp_path / "unused"))
    yield
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize(("function", "changes", "error", "words"), MISUSES, ids=[row[-1] for row in MISUSES])
def test_a_wrong_argument(function, changes, error, words, arrays):
    arguments = {
        name: arrays.put(value) if isinstance(value, numpy.ndarray) else value
        for name, value in (USUAL[function] | changes).items()
    }
    with raises(error, words):
        function(**arguments)
    assert not any(
        arrays.get(arguments[name]).any() for name in arguments.keys() & {"out", "counts", "positions"}
    )


def test_an_output_that_shares_memory(arrays):
    numbers, index = arrays.put(ones(12, dtype="int64")), arrays.put(INDEX)
    with raises(ValueError, "`out` shares memory with `values`"):
        scatter_reduce(numbers[:7], index, numbers[6:])
    with raises(ValueError, "`counts` shares memory with `index`"):
        scatter_count(numbers[10:], numbers[::2])
    with raises(ValueError, "`positions` shares memory with `out`"):
        scatter_arg(numbers, numbers, index, index, "max")
    assert arrays.get(numbers).tolist() == [1] * 12


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"out": numpy.frombuffer(bytes(16), "float32")}, ValueError, "`out` is read-only"),
        (
            {"out": numpy.lib.stride_tricks.as_strided(zeros(1), (4,), (0,))},
            ValueError,
            "elements that share",
        ),
        (
            {"index": INDEX.astype(INDEX.dtype.newbyteorder())},
            TypeError,
            "`index` is not in this machine's byte",
        ),
        (of(numpy.dtype("float32").newbyteorder()), TypeError, "`out` is not in this machine's byte order"),
        (of("object") | {"cell_type": "u64"}, TypeError, "holds Python objects"),
        (of("datetime64[s]"), TypeError, "no type for the dtype datetime64[s]"),
        ({"values": numpy.ma.masked_equal(ones(6), 1)}, TypeError, "mask would be ignored"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_odd_numpy_array(changes, error, words):
    with raises(error, words):
        scatter_reduce(**USUAL[scatter_reduce] | changes)


def test_an_odd_tensor(torch):
    out, index, values = torch.zeros(4), torch.ones(6, dtype=torch.int64), torch.ones(6)
    with torch.inference_mode():
        frozen = torch.zeros(4)
    with raises(TypeError, "`index` is NumPy's, and `out` is PyTorch's"):
        scatter_reduce(out, INDEX, values)
    with raises(ValueError, "`values` is on meta"):
        scatter_reduce(out, index, values.to("meta"))
    with raises(TypeError, "`values` must be a dense tensor"):
        scatter_reduce(out, index, values.to_sparse())
    with raises(ValueError, "`values` is a lazy conjugate"):
        scatter_reduce(out.cfloat(), index, values.cfloat().conj())
    with raises(ValueError, "`values` requires a gradient"):
        scatter_reduce(out, index, values.clone().requires_grad_())
    with raises(ValueError, "`out` has elements that share memory"):
        scatter_reduce(out[:1].expand(4), index, values)
    with raises(ValueError, "`out` was made in inference mode"):
        scatter_reduce(frozen, index, values)
    assert not out.any()


@pytest.mark.parametrize("bytes_left", [0, 16])
def test_a_view_of_memory_that_was_freed(bytes_left, torch):
    view = torch.zeros(8)[2:]
    view.untyped_storage().resize_(bytes_left)
    with raises(TypeError, "no memory of its own"):
        scatter_reduce(view, torch.tensor([0]), torch.ones(1))


@pytest.mark.filterwarnings("ignore")
def test_a_transform_that_would_miss_a_call_in_place(torch):
    from torch.autograd import forward_ad
    from torch.fx.experimental.proxy_tensor import make_fx

    def pool(values):
        out = values.new_zeros(3)
        scatter_reduce(out, torch.tensor([0, 2, 0]), values)
        return out

    values = torch.ones(3)
    for trace in (
        make_fx(pool),
        make_fx(pool, pre_dispatch=True),
        lambda given: torch.jit.trace(pool, given),
    ):
        with raises(RuntimeError, "a trace would not record"):
            trace(values)
    with forward_ad.dual_level(), raises(ValueError, "`values` has a tangent"):
        pool(forward_ad.make_dual(values, values))
    for transform in (torch.vmap, torch.func.jacrev, torch.func.jacfwd, torch.func.functionalize):
        with pytest.raises((RuntimeError, TypeError, ValueError)):
            transform(pool)(values.expand(2, 3) if transform is torch.vmap else values)


@pytest.mark.gpu
def test_mixed_devices_and_libraries(cuda_torch, cupy):
    out, index, values = (cuda_torch.tensor(array) for array in USUAL[scatter_reduce].values())
    with raises(ValueError, "`index` is on the CPU, and `out` is on GPU 0"):
        scatter_reduce(out.cuda(), index, values.cuda())
    with raises(ValueError, "`values` is on GPU 0, and `out` is on the CPU"):
        scatter_reduce(zeros(4), INDEX, cupy.ones(6, "float32"))
    with raises(TypeError, "`index` is CuPy's, and `out` is PyTorch's"):
        scatter_reduce(out.cuda(), cupy.array(INDEX), values.cuda())


@pytest.mark.gpu
def test_an_unaligned_array_on_a_gpu(cupy):
    values = cupy.ndarray((6,), "float32", cupy.zeros(32, "uint8").data + 1)
    with raises(ValueError, "`values` is not aligned"):
        scatter_reduce(cupy.zeros(4, "float32"), cupy.array(INDEX), values)
