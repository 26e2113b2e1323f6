"""The passes that need a GPU. They are built together and run side by side."""

import shutil
import sys
from pathlib import Path

# Each is a configuration of tests/meson.build, with `cuda-` before its name.
CUDA_VARIATIONS = ("memcheck", "synccheck", "debug", "fast-math", "fallbacks", "older-ptx")
PASSES = ("main", *CUDA_VARIATIONS, "examples", "python")
AMD_PASSES = ("main", "examples")


class Passes:
    def __init__(self, wanted: list[str]) -> None:
        is_amd = Path("/dev/kfd").exists() and not shutil.which("nvidia-smi")
        self.backend = "hip" if is_amd else "cuda"
        possible = AMD_PASSES if is_amd else PASSES
        self.names = wanted or list(possible)
        if not set(self.names) <= set(possible):
            sys.exit(f"run-tests: the passes for this GPU are {', '.join(possible)}")

    def meson_options(self) -> list[str]:
        configurations = [self.backend, *(f"cuda-{name}" for name in self.names if name in CUDA_VARIATIONS)]
        examples = str("examples" in self.names).lower()
        return ["-Ddepth=full", f"-Dconfigurations={','.join(configurations)}", f"-Dexamples={examples}"]

    def choose(self, tests: list[str]) -> list[str]:
        """The tests that use the GPU. The main program is always built, but runs only if it was asked for."""
        on_gpu = [name for name in tests if self.backend in name]
        return [name for name in on_gpu if name != self.backend or "main" in self.names]
