"""The passes that need a GPU. They are built together and run side by side."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from runner.programs import Program

SANITIZERS = ("memcheck", "synccheck")
CUDA_VARIATIONS = ("debug", "fast-math", "fallbacks")
PASSES = ("main", *SANITIZERS, *CUDA_VARIATIONS, "examples", "python")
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

    def runs(self, built: list[Program]) -> list[Program]:
        """The programs that use the GPU, and the main one again under each sanitizer."""
        (main,) = (program for program in built if program.name == self.backend)
        runs = [program for program in built if program is not main and self.backend in program.name]
        if "main" in self.names:
            runs.append(main)
        for tool in SANITIZERS:
            if tool in self.names:
                wrapper = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", "--print-limit=10"]
                # The other cases run the same code again, or would take minutes when instrumented.
                cases = ["--brief", "~[variants]~[litmus]~[laws]~[examples]"]
                runs.append(replace(main, name=f"cuda-{tool}", command=wrapper + main.command + cases))
        return runs
