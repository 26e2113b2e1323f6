"""./compare-code: `sources` says what to compile, `compiling` does it, and `functions` compares."""
