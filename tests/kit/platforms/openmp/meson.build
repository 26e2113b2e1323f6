# Debian has the offloading runtime for clang 19 alone. It lies in clang's own folder of libraries.
openmp_clang = find_program('clang++-19', required: get_option('openmp'))
openmp_runtime = ''
if openmp_clang.found()
  resources = run_command(openmp_clang, '-print-resource-dir', check: true).stdout().strip()
  openmp_runtime = fs.parent(fs.parent(resources))
endif

if openmp_clang.found() and fs.exists(openmp_runtime / 'libomptarget.so') and host_machine.cpu_family() == 'x86_64'
  # With the last flag, no region has a copy for the host to fall back on.
  openmp_command = [openmp_clang.full_path(), '-fopenmp', '-fopenmp-offload-mandatory']
  to_cpu = ['-fopenmp-targets=x86_64-pc-linux-gnu']
  toolchains += {
    'openmp': {
      'compile': openmp_command + to_cpu + warnings,
      'linker': openmp_command + to_cpu,
      'link': [],
      'rpath': [openmp_runtime],
      'environment': {'OMP_TARGET_OFFLOAD': 'mandatory'},
    },
  }
else
  assert(not get_option('openmp').enabled(), 'OpenMP offloading needs x86-64 and clang 19\'s libomptarget')
  lacking += {'openmp': 'clang 19 with libomptarget'}
endif
