"""The examples read files as people have them, and name what is wrong with the others.

These are host builds. `meson test --suite examples` runs every example on every back end.
"""

import functools
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GENERAL = "%%MatrixMarket matrix coordinate real general\n"


@pytest.fixture(scope="module")
def built(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")

    @functools.cache
    def build(name):
        options = ["-std=c++17", "-pthread", "-D_GLIBCXX_ASSERTIONS", f"-I{ROOT}/generated/include"]
        run("c++", *options, ROOT / f"examples/{name}.cpp", "-o", folder / name)
        return folder / name

    return build


@pytest.fixture
def example(built, run, tmp_path):
    def with_file(name, text, *arguments, status=0, file="input"):
        (tmp_path / file).write_bytes(text.encode())
        return run(built(name), file, *arguments, status=status, cwd=tmp_path)

    return with_file


GRAPHS = {
    "general": (GENERAL + "3 3 2\n1 2 0.5\n3 2 1\n", "1 0, 2 0.5, 3 inf"),
    "symmetric": (
        GENERAL.replace("general", "symmetric") + "3 3 3\n2 1 .5\n2 2 4\n3 2 1E+0",
        "1 0, 2 0.5, 3 1.5",
    ),
    "pattern": (GENERAL.replace("real", "pattern") + "3 3 2\n1 2\n2 3\n", "1 0, 2 1, 3 2"),
    "integer in capitals": (GENERAL.replace("real", "integer").upper() + "2 2 1\n1 2 +7\n", "1 0, 2 7"),
    "comments and blanks": (GENERAL + "%\n% about\n\n  2\t2  1 \n%\n 1 2 3\n\n", "1 0, 2 3"),
    "one percent sign": (GENERAL[1:] + "2 2 1\n1 2 3\n", "1 0, 2 3"),
    "byte-order mark": ("\ufeff" + GENERAL + "2 2 1\n1 2 3\n", "1 0, 2 3"),
    "no entries": (GENERAL + "2 2 0\n", "1 0, 2 inf"),
    "repeats and zero cycles": (GENERAL + "2 2 3\n1 2 3\n1 2 0\n2 1 0\n", "1 0, 2 0"),
    "edge list": ("# FromNodeId\tToNodeId\n0\t1\n1\t3\n", "0 0, 1 1, 2 inf, 3 2"),
    "weighted edge list": ("1 2 1\n0 2 5\n0 1 0.25\n", "0 0, 1 0.25, 2 1.25"),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("name", GRAPHS)
def test_graph_files(name, line_end, example):
    text, distances = GRAPHS[name]
    assert example("shortest_paths", text.replace("\n", line_end)).splitlines() == distances.split(", ")


def test_the_source_is_named_as_in_the_file(example):
    flights = (ROOT / "examples/data/flights.edges").read_text()
    assert example("shortest_paths", flights, "4") == "0 2\n1 3.5\n2 5.75\n3 6.75\n4 0\n"
    for source in ("0", "3", "-1", "1x", ""):
        assert "from 1 to 2" in example("shortest_paths", GENERAL + "2 2 0\n", source, status=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "input: there are no edges"),
        ("%%MatrixMarket\n", "input:1: the banner does not say"),
        (GENERAL.replace("coordinate", "array"), "input:1: a graph needs coordinate"),
        (GENERAL.replace("real", "complex"), "found 'complex'"),
        (GENERAL.replace("general", "skew-symmetric"), "needs general or symmetric"),
        (GENERAL, "input:1: the file ends before"),
        (GENERAL + "2 3 0\n", "input:2: the matrix is not square"),
        (GENERAL + "2 2 2\n1 2 1\n", "ends after 1 of 2 entries"),
        (GENERAL + "2 2 1\n1 2 1\n2 1 1\n", "input:4: there are more entries"),
        (GENERAL + "2 2 1\n0 1 1\n", "input:3: expected a row from 1 to 2, found '0'"),
        (GENERAL + "2 2 1\n1 3 1\n", "expected a column from 1 to 2, found '3'"),
        (GENERAL + "2 2 1\n1 2\n", "a weight that is a finite float, found nothing"),
        (GENERAL + "2 2 1\n1 2 1 9\n", "input:3: unexpected '9'"),
        ("0 1 -2\n", "input:1: the weight is negative"),
        ("0 1 nan\n", "found 'nan'"),
        ("0 1 1,5\n", "found '1,5'"),
        ("0 1\n0 99999999999999999999\n", "input:2: expected a vertex from 0 to"),
        ("\x1f\x00\x08", "found '???'"),
    ],
)
def test_bad_graph_files(text, message, example):
    assert message in example("shortest_paths", text, status=2)


def test_a_matrix_without_its_banner_is_not_read_as_an_edge_list(example):
    assert "starts with %%MatrixMarket" in example("shortest_paths", "2 2 1\n1 2 3\n", status=2, file="a.mtx")


@pytest.mark.parametrize(
    ("text", "histogram"),
    [
        ("", ""),
        ("... !", ""),
        ("a b c", "1 a\n1 b\n1 c\n"),
        ("The café,\r\nthe CAFé; then THE", "3 the\n2 café\n1 then\n"),
        ("hot " * 50_000 + "cold", "50000 hot\n1 cold\n"),
    ],
    ids=["empty", "no words", "densest", "case and accents", "one hot word"],
)
def test_word_histogram(text, histogram, example):
    assert example("word_histogram", text) == histogram


def test_utf_16_is_refused(example):
    assert "not ASCII or UTF-8" in example("word_histogram", "h\0i\0", status=2)


def test_scatter_reduce(example):
    rows = example("scatter_reduce", "2 -4\r\n0 -0.0\r\n2 -1\r\n0 0\r\n2 -1\r\n").splitlines()
    assert [row for row in rows if row.startswith("f32")] == ["f32 0 0 0 3", "f32 2 -1 -2 2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("# none\n", "no values"), ("-1 2\n", "input:1: expected a group"), ("0 3e38\n0 3e38\n", "too large")],
)
def test_bad_values(text, message, example):
    assert message in example("scatter_reduce", text, status=2)


@pytest.mark.parametrize("name", ["word_histogram", "scatter_reduce", "shortest_paths"])
def test_files_that_cannot_be_read(name, built, run, tmp_path):
    assert "usage: " in run(built(name), status=2)
    assert run(built(name), "absent", status=2, cwd=tmp_path) == "absent: No such file or directory\n"
    assert run(built(name), ".", status=2) == ".: Is a directory\n"
