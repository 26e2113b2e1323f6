"""The `atomsmith` command. Each subcommand imports what it needs, to keep start-up short."""

import atexit
import dataclasses
import gc
import io
import json
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from atomsmith.errors import InputError, unknown
from atomsmith.resources import BUNDLED_SPEC, VERSION

STALE = 1
BAD_INPUT = 2

_PATH = click.Path(path_type=Path)
_TEMPLATES_OPTION = click.option(
    "--templates",
    type=_PATH,
    multiple=True,
    metavar="DIR",
    help="Also take back ends from DIR/backends. May be repeated.",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Nearly all that a run allocates lives to its end, so collecting it, also at the exit, is a waste.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        # As an exception, a request to stop lets the writer clean up.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        if isinstance(sys.stdout, io.TextIOWrapper):  # It may be unable to spell a path or a spec's text.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(error, err=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            click.echo(f"{error.filename2 or error.filename or 'atomsmith'}: {error.strerror}", err=True)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        ctx.exit(BAD_INPUT)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(VERSION, message="atomsmith %(version)s")
def main() -> None:
    """Generates C++ atomics headers for CUDA, HIP and the host from one YAML spec.

    Exit status: 0 done, 1 stale under --check, 2 bad input.
    """


@main.command()
@click.argument("spec_path", metavar="[SPEC]", type=_PATH, default=BUNDLED_SPEC)
@click.option(
    "-o",
    "--output",
    "folder",
    type=_PATH,
    default="generated",
    metavar="DIR",
    show_default=True,
    help="Headers land in DIR/include/NAMESPACE.",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if the output is stale.")
@click.option("--backends", metavar="NAME,...", help="Keep only these back ends.")
@_TEMPLATES_OPTION
@click.option("--namespace", metavar="NAME", help="Use this in place of the spec's namespace.")
@click.option("--single-header", is_flag=True, help="Write atomic.hpp alone, with the other headers inside.")
@click.option(
    "--depfile", type=_PATH, metavar="FILE", help="Write a Makefile rule that names each file read."
)
def generate(
    spec_path: Path,
    folder: Path,
    check: bool,
    backends: str | None,
    templates: tuple[Path, ...],
    namespace: str | None,
    single_header: bool,
    depfile: Path | None,
) -> None:
    """Write the headers, tests and docs for SPEC, by default the bundled one."""
    from atomsmith.emit import output
    from atomsmith.spec import load_with_files
    from atomsmith.spec.backends import with_lenders
    from atomsmith.spec.names import parse_namespace

    spec, sources = load_with_files(spec_path, templates)
    if namespace is not None:
        try:
            spec = dataclasses.replace(spec, namespace=parse_namespace(namespace))
        except ValueError as error:
            raise InputError(f"--namespace: {error}") from None
    if backends is not None:
        names = [name.strip() for name in backends.split(",")]
        for name in names:
            if name not in spec.backends:
                raise InputError(f"--backends: {unknown('back end', name, spec.backends)}")
        kept = with_lenders(spec, names)
        spec = dataclasses.replace(spec, backends={n: b for n, b in spec.backends.items() if n in kept})

    from atomsmith.emit.kit import kit_files
    from atomsmith.emit.render import render
    from atomsmith.emit.single_header import CORE, amalgamate
    from atomsmith.spec.template_files import added_files

    files = kit_files(spec_path, folder) | render(spec)
    if single_header:
        files = amalgamate(files, spec.namespace)
    changes = output.compare(folder, files)
    if check:
        stale = {name: "differs" if (folder / name).exists() else "is missing" for name in changes.write}
        stale |= dict.fromkeys(changes.blocked, "differs") | dict.fromkeys(changes.remove, "is not wanted")
        for name, state in stale.items():
            click.echo(f"{folder / name} {state}", err=True)
        click.echo(f"{folder} is {'stale; generate it again' if stale else 'up to date'}", err=bool(stale))
        sys.exit(STALE if stale else 0)

    core = folder / "include" / spec.namespace / CORE
    if depfile is not None:
        output.check_depfile(depfile, core, [folder / name for name in (*files, output.MANIFEST)])
    output.apply(changes)
    if depfile is not None:
        output.write_depfile(depfile, core, [*sources, *added_files(spec)])
    written = len(changes.write.keys() - {output.MANIFEST})
    click.echo(
        f"{folder}: {written} written, {len(files) - written} unchanged, {len(changes.remove)} removed"
    )


def _call_options(command: Callable[..., None]) -> Callable[..., None]:
    """What `explain` and `matrix` can be told about a call."""
    options = [
        click.option("--order", default="seq_cst", metavar="O", show_default=True, help="The memory order."),
        click.option("--scope", default="system", metavar="S", show_default=True, help="The scope."),
        click.option("--space", default="generic", metavar="S", show_default=True, help="The address space."),
        click.option("--form", type=click.Choice(["fetch", "store"]), help="Ask about one form alone."),
        click.option(
            "--toolkit",
            type=click.IntRange(min=0),
            metavar="N",
            help="The version, as in the spec's `toolkit`.",
        ),
        click.option("--keep-subnormals", is_flag=True, help="As with policy::keep_subnormals."),
        click.option(
            "--spec",
            "spec_path",
            type=_PATH,
            default=BUNDLED_SPEC,
            metavar="SPEC",
            help="A spec of your own.",
        ),
        _TEMPLATES_OPTION,
        click.option("--json", "as_json", is_flag=True, help="Print JSON."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@main.command()
@click.argument("operation")
@click.argument("type_name", metavar="TYPE")
@click.option("--target", required=True, metavar="TARGET", help="Such as sm_90, gfx1151 or x86_64.")
@_call_options
def explain(
    operation: str,
    type_name: str,
    target: str,
    spec_path: Path,
    templates: tuple[Path, ...],
    as_json: bool,
    **call: Any,
) -> None:
    """Tell what OPERATION on TYPE becomes on a target, and what would make it faster."""
    from atomsmith.plan import Plan
    from atomsmith.plan.explain import describe, explain_cell
    from atomsmith.plan.question import Question
    from atomsmith.spec import load_spec

    explanation = explain_cell(
        Plan(load_spec(spec_path, templates)), operation, type_name, target, Question(**call)
    )
    click.echo(json.dumps(dataclasses.asdict(explanation), indent=2) if as_json else describe(explanation))


@main.command()
@click.option("--target", metavar="TARGET", help="By default, every target.")
@_call_options
def matrix(
    target: str | None, spec_path: Path, templates: tuple[Path, ...], as_json: bool, **call: Any
) -> None:
    """Print the lowering of each operation on each type."""
    from atomsmith.plan import Plan
    from atomsmith.plan.matrix import as_data, as_text, grids
    from atomsmith.plan.question import Question, target_named
    from atomsmith.spec import load_spec

    question = Question(**call)
    plan = Plan(load_spec(spec_path, templates))
    found = grids(plan, list(plan.targets) if target is None else [target_named(plan, target)], question)
    click.echo(json.dumps(as_data(found, question), indent=2) if as_json else as_text(found, question))


@main.command()
def schema() -> None:
    """Print the JSON Schema of a spec."""
    from atomsmith.spec.json_schema import schema_text

    click.echo(schema_text(), nl=False)
