"""Compiles CUDA or HIP: `compile_at_run_time.py nvrtc|hiprtc LIBRARY SOURCE OUTPUT OPTION...`.

It is a program of its own, so that a compiler's crash fails one test.
"""

import ctypes
import sys
from pathlib import Path


def main(prefix, library_path, source, output, *options):
    library = ctypes.CDLL(library_path)
    program = ctypes.c_void_p()

    def call(name, *arguments):
        return getattr(library, prefix + name)(*arguments)

    def fetch(what):
        size = ctypes.c_size_t()
        call(f"Get{what}Size", program, ctypes.byref(size))
        data = ctypes.create_string_buffer(size.value)
        call(f"Get{what}", program, data)
        return data.raw

    call("CreateProgram", ctypes.byref(program), Path(source).read_bytes(), b"kernel.cu", 0, None, None)
    words = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    status = call("CompileProgram", program, len(options), words)
    print(fetch("ProgramLog").rstrip(b"\0").decode(), end="")
    if status == 0:
        Path(output).write_bytes(fetch({"nvrtc": "CUBIN", "hiprtc": "Code"}[prefix]))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
