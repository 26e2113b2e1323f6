# Finds the compiler for each back end of the spec. All that the kit knows of a platform stands in the folder
# with its back end's name, which is on the include path of that platform's programs:
#
#   meson.build             adds an entry to `toolchains` if the compiler is here, or else one to `lacking`
#   dialect.hpp             SUITE_DEVICE, which marks code that runs on the platform; SUITE_HOST_DEVICE;
#                           SUITE_SHARED(name, type), which declares a block's variable; SUITE_GPU, which is 1
#                           if threads run in blocks and have `sync_block()`; and SUITE_CUDA_SYNTAX
#   launch.hpp              run_job<Calls>(job), in which `Calls::make(cell, step)` makes each step, and
#                           run_grid<Body>(blocks, threads, arguments...), in which each thread calls
#                           `Body::run(id, total, arguments...)`; neither has to wait. With SUITE_GPU, also
#                           default_stream(), and without CUDA's syntax `Shape` and run_in_shape, as in sycl/
#   runtime.cpp             the functions of harness/platform.hpp
#   cluster_primitives.hpp  the functions of harness/cluster.hpp, if the platform has clusters
#
# kernels/ holds what CUDA and HIP share. Meson has no HIP language and allows one CUDA compiler, so builds
# use custom targets. An entry of `toolchains` has:
#
#   compile     the command
#   link        arguments for the C++ linker
#   libraries   Meson's own targets that its programs are linked with
#   linker      a command to link with, if the C++ linker cannot
#   rpath       folders with libraries that its programs load
#   environment  variables with which its programs run
#   no_int128   whether its kernels lack `__int128`, and so the types i128 and u128
#   for_tables  further arguments for compiling the cell tables
#   on_gpu      whether its programs leave the CPUs idle, and end at a fault that spoils the process
#   examples    whether atomsmith's examples know how to launch on it
fs = import('fs')

warnings = ['-Wall', '-Wextra'] + (get_option('werror') ? ['-Werror'] : [])
platforms_root = meson.current_source_dir()
generated_root = fs.parent(fs.parent(cells_folder))

# A compiler with several passes may list only the headers of the host's pass as dependencies.
backend_headers = []
manifest = generated_root / '.atomsmith-manifest'
foreach line : fs.exists(manifest) ? fs.read(manifest).split() : []
  if line.contains('/detail/backends/')
    backend_headers += files(generated_root / line)
  endif
endforeach

# Each is by back end: its toolchain, what it lacks for one, and the architecture of this machine's GPU.
toolchains = {}
lacking = {}
gpus = {}

foreach backend : spec_backends
  if fs.is_dir(backend)
    subdir(backend)
  else
    lacking += {backend: f'the folder platforms/@backend@ in the test kit'}
  endif
endforeach
