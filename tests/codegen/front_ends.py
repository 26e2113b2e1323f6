"""The compilers as a user runs them, for the checks that need no assembly."""

import re

from .toolchains import INCLUDE, attempt, run

STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]

# The device pass is the one that differs from the host compilers'.
CHEAPEST = {
    "gcc": ["-fsyntax-only"],
    "clang": ["-fsyntax-only"],
    "nvcc": ["-ptx"],
    "hip": ["-fsyntax-only", "--cuda-device-only"],
}

# Each program with its arguments, up to the standard.
COMMANDS = {
    "gcc": ["g++", "-x", "c++", "-Wpedantic", *STRICT],
    "clang": ["clang++-22", "-x", "c++", "-Wpedantic", *STRICT],
    "nvcc": ["nvcc", "-x", "cu", "-arch=sm_90", "--Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"],
    "hip": ["clang++-19", "-x", "hip", "--offload-arch=gfx942", "-nogpulib", "--rocm-path=/usr", *STRICT],
}


def on_gpu(front_end):
    return front_end in ("nvcc", "hip")


def build(front_end, folder, text, *flags, standard="c++17", stem="source"):
    """Compiles the text to an object file beside it. Later flags override the front end's own."""
    source = folder / f"{stem}.cpp"
    source.write_text(text)
    output = [] if "-fsyntax-only" in flags else ["-o", source.with_suffix(".o")]
    mode = [] if {"-fsyntax-only", "-ptx", "-cubin", "-E"} & set(flags) else ["-c"]
    return attempt(*COMMANDS[front_end], f"-std={standard}", f"-I{INCLUDE}", *mode, *flags, source, *output)


def assert_builds(*arguments, **options):
    done = build(*arguments, **options)
    assert done.returncode == 0, done.stderr[:4000]


def selected_target(compiler, *flags):
    """The target that the headers choose under these flags, which must name the language."""
    source = "#include <atomsmith/detail/base/pass.hpp>\nselected ATOMSMITH_DETAIL_TARGET\n"
    text = run(compiler, "-E", f"-I{INCLUDE}", *flags, "-", stdin=source)
    return re.search(r"^selected (\w+)", text, re.MULTILINE)[1]
