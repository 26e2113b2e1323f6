"""Builds the common kernels ahead of time, so that programs need no compiler and do not wait for one."""

import itertools
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import click

from atomsmith.arrays import _cache, _work
from atomsmith.arrays._compilers import CompileError
from atomsmith.arrays._dtypes import INTEGERS
from atomsmith.arrays._headers import headers_of
from atomsmith.arrays._kernel import Form, source_of

_ITEM_SIZES = {"float32": 4, "float64": 8, "float16": 2, "bfloat16": 2, "int32": 4, "int64": 8}
_SELECTIONS = ("max", "min")
_SELECTIONS_WITH_NAN = ("fmaximum", "fminimum")


def common_sources(dtypes: list[str], index: str, compute_capability: str | None) -> Iterator[_cache.Source]:
    """What contiguous arrays need for sums, means, extremes, counts, plans and `propagate`."""
    headers = headers_of(None)
    plain = Form(index, 0, None, False, False, compute_capability)
    yield source_of(_work.plan(), plain)
    yield source_of(_work.count("int64"), plain)
    if compute_capability:
        yield source_of(_work.gather(), plain._replace(values_rank=0, has_rows=True, in_quads=True))
    rows = [(False, False), (True, False), *([(True, True)] if compute_capability else [])]
    for dtype, (has_rows, in_quads) in itertools.product(dtypes, rows):
        cell = (dtype, _ITEM_SIZES[dtype], None)
        form = plain._replace(values_rank=0, has_rows=has_rows, in_quads=in_quads)
        is_float = dtype not in INTEGERS
        for operation in ("add", *_SELECTIONS, *(_SELECTIONS_WITH_NAN if is_float else ())):
            yield source_of(_work.reduce(headers, operation, *cell, False), form)
        if is_float:
            yield source_of(_work.mean(headers, *cell, False), form)
            yield source_of(_work.reduce(headers, "add", *cell, True), form)
            for has_weights in (False, True):
                gather = form._replace(index_type=None, source_type=index, has_weights=has_weights)
                yield source_of(_work.reduce(headers, "add", *cell, False), gather)


@click.command(help=__doc__, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--gpu",
    "gpus",
    type=click.IntRange(min=70),
    multiple=True,
    metavar="N",
    help="Build for this compute capability, such as 90, and not for the CPU. May be repeated.",
)
@click.option("--cpu", is_flag=True, help="Build for the CPU as well.")
@click.option(
    "--dtype",
    "dtypes",
    type=click.Choice(list(_ITEM_SIZES)),
    multiple=True,
    default=("float32", "bfloat16", "int64"),
    show_default=True,
    help="May be repeated.",
)
@click.option(
    "--index", type=click.Choice(["int64", "int32"]), default="int64", show_default=True, help="Its dtype."
)
@click.option("--jobs", "-j", type=click.IntRange(min=1), default=os.cpu_count(), help="Compilers at a time.")
def main(gpus: tuple[int, ...], cpu: bool, dtypes: tuple[str, ...], index: str, jobs: int) -> None:
    devices = [*map(str, gpus), *([None] if cpu or not gpus else [])]
    sources = [each for device in devices for each in common_sources(list(dtypes), INTEGERS[index], device)]
    pool = ThreadPoolExecutor(jobs)
    try:
        with click.progressbar(
            pool.map(_cache.provide, sources), len(sources), "Building", show_pos=True
        ) as built:
            count = sum(1 for _ in built)
    except (CompileError, OSError) as error:
        raise click.ClickException(str(error)) from None
    finally:
        pool.shutdown(cancel_futures=True)
    click.echo(f"{count} kernels are in {_cache.folder()}")


if __name__ == "__main__":
    main()
