# Other hosts than this machine's, each built by a cross compiler. They add to `known` of ../meson.build, or else to
# `cross_lacking`. Only `i686` exists short of the full depth.

# Each has its compiler, the program that runs its output, and further keys of a configuration.
cross_hosts = {
  # The reference needs arithmetic that rounds as IEEE 754 does, which x87's does not.
  'i686': ['i686-linux-gnu-g++', 'env', {'flags': ['-msse2', '-mfpmath=sse']}],
}
if full
  cross_hosts += {
    'armv7': ['arm-linux-gnueabihf-g++', 'qemu-arm', {'flags': ['-Wno-psabi']}],
    'ppc64le': ['powerpc64le-linux-gnu-g++', 'qemu-ppc64le', {'flags': ['-Wno-psabi']}],
    'riscv64': ['riscv64-linux-gnu-g++', 'qemu-riscv64', {}],
    'windows': ['x86_64-w64-mingw32-g++-posix', 'wine', {'suffix': '.exe'}],
  }
endif

is_narrowed = get_option('types') != [] or get_option('scenarios') != []
cross_lacking = {}
foreach name, tools : cross_hosts
  compiler = find_program(tools[0], required: false)
  runner = find_program(tools[1], required: false)
  if not compiler.found() or not runner.found()
    cross_lacking += {name: tools[0] + (tools[1] == 'env' ? '' : ' and ' + tools[1])}
    continue
  endif
  known += {
    name: {
      'backend': 'host',
      'toolchain': {
        'compile': [compiler.full_path()] + tools[2].get('flags', []) + warnings,
        'link': ['-static'],
        'environment': {'WINEPREFIX': meson.current_build_dir() / 'wine', 'WINEDEBUG': '-all'},
      },
      'arguments': tools[1].startswith('qemu') ? ['-DSUITE_KEEP_THREADS'] : [],
      'variants': full,
      'sources': 'data_model' in host_only ? {'data_model': host_only['data_model']} : {},
      'emulator': [runner, []],
      'suffix': tools[2].get('suffix', ''),
    } + (full or is_narrowed ? {} : {'types': ['pointer'], 'scenarios': []}),
  }
endforeach
