"""The `atomsmith` command. Each subcommand imports what it needs, to keep start-up short."""

import dataclasses
import signal
import sys
from pathlib import Path
from typing import Any

import click

from atomsmith.errors import InputError, unknown
from atomsmith.resources import BUNDLED_SPEC, VERSION

STALE = 1
BAD_INPUT = 2

_PATH = click.Path(path_type=Path)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # As an exception, a request to stop lets the writer clean up.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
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
@click.option("--backends", metavar="cuda,hip,host", help="Keep only these back ends.")
@click.option("--namespace", metavar="NAME", help="Use this in place of the spec's namespace.")
@click.option(
    "--depfile", type=_PATH, metavar="FILE", help="Write a Makefile rule that names each spec read."
)
def generate(
    spec_path: Path,
    folder: Path,
    check: bool,
    backends: str | None,
    namespace: str | None,
    depfile: Path | None,
) -> None:
    """Write the headers, tests and docs for SPEC, by default the bundled one."""
    from atomsmith import output
    from atomsmith.loader import load_with_files
    from atomsmith.loader.names import parse_namespace

    spec, sources = load_with_files(spec_path)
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
        spec = dataclasses.replace(spec, backends={n: b for n, b in spec.backends.items() if n in names})

    from atomsmith.render import render

    files = render(spec)
    changes = output.compare(folder, files)
    if check:
        stale = {name: "differs" if (folder / name).exists() else "is missing" for name in changes.write}
        stale |= dict.fromkeys(changes.blocked, "differs") | dict.fromkeys(changes.remove, "is not wanted")
        for name, state in stale.items():
            click.echo(f"{folder / name} {state}", err=True)
        click.echo(f"{folder} is {'stale; generate it again' if stale else 'up to date'}", err=bool(stale))
        sys.exit(STALE if stale else 0)

    output.apply(changes)
    if depfile is not None:
        output.write_depfile(depfile, [folder / "include" / spec.namespace / "atomic.hpp"], sources)
    written = len(changes.write.keys() - {output.MANIFEST})
    click.echo(
        f"{folder}: {written} written, {len(files) - written} unchanged, {len(changes.remove)} removed"
    )


@main.command()
def schema() -> None:
    """Print the JSON Schema of a spec."""
    from atomsmith.json_schema import schema_text

    click.echo(schema_text(), nl=False)
