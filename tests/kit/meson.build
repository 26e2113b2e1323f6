# Tests of the headers beside this folder: `meson setup build && meson test -C build`.
project(
  'generated-tests',
  'cpp',
  meson_version: '>=1.1',
  default_options: ['cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

catch2_dep = dependency('catch2', 'Catch2', version: '>=3.4')
subdir('cells')
subdir('platforms')

# The header of a user's type must be found by the GPU compilers too.
preprocessor = []
foreach argument : get_option('cpp_args')
  if argument.startswith('-I') or argument.startswith('-D')
    preprocessor += argument
  endif
endforeach

configurations = {}
foreach backend, toolchain : toolchains
  configurations += {backend: {'backend': backend, 'toolchain': toolchain, 'arguments': preprocessor}}
endforeach
scenario_sources = {}

foreach backend, what : lacking
  if not fs.is_dir(platforms_root / backend)
    test(backend, find_program('sh'), args: ['-c', f'echo "skipped: @backend@: it needs @what@"; exit 77'])
  endif
endforeach

subdir('programs')
