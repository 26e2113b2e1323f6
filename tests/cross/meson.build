# Other hosts than this machine's, each built by a cross compiler. They add to `known` of ../meson.build, or else to
# `cross_lacking`. Only `i686` exists short of the full depth.

# Each has its compiler, the program that runs its output, and what else sets it apart.
cross_hosts = {
  # The reference needs arithmetic that rounds as IEEE 754 does, which x87's does not.
  'i686': ['i686-linux-gnu-g++', 'env', {'flags': ['-msse2', '-mfpmath=sse'], 'no_int128': true}],
}
if full
  cross_hosts += {
    'armv7': ['arm-linux-gnueabihf-g++', 'qemu-arm', {'flags': ['-Wno-psabi'], 'no_int128': true}],
    'ppc64le': ['powerpc64le-linux-gnu-g++', 'qemu-ppc64le', {'flags': ['-Wno-psabi']}],
    'riscv64': ['riscv64-linux-gnu-g++', 'qemu-riscv64', {}],
    'windows': ['x86_64-w64-mingw32-g++-posix', 'wine', {'suffix': '.exe'}],
  }
endif

cross_lacking = {}
foreach name, tools : cross_hosts
  compiler = find_program(tools[0], required: false)
  is_qemu = tools[1].startswith('qemu')
  if is_qemu
    # In Debian 12's qemu 7, POWER's 16-byte compare-and-swap never succeeds.
    runner = find_program(prefixes / 'qemu-user/usr/bin' / tools[1], tools[1], version: '>=10', required: false)
  else
    runner = find_program(tools[1], required: false)
  endif
  if not compiler.found() or not runner.found()
    cross_lacking += {name: tools[0] + (tools[1] == 'env' ? '' : ' and ' + tools[1]) + (is_qemu ? ' 10' : '')}
    continue
  endif
  known += {
    name: {
      'backend': 'host',
      'toolchain': {
        'compile': [compiler.full_path()] + tools[2].get('flags', []) + warnings,
        'no_int128': tools[2].get('no_int128', false),
        'link': ['-static'],
        'environment': {'WINEPREFIX': meson.current_build_dir() / 'wine', 'WINEDEBUG': '-all'},
      },
      'arguments': is_qemu ? ['-DSUITE_KEEP_THREADS'] : [],
      'variants': full,
      'sources': 'data_model' in host_only ? {'data_model': host_only['data_model']} : {},
      'emulator': [runner, []],
      'suffix': tools[2].get('suffix', ''),
    } + (full or is_narrowed ? {} : {'types': ['pointer'], 'scenarios': []}),
  }
endforeach
