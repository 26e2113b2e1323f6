
# Finds the compilers. Each entry of `toolchains` has a `compile` command, the C++ linker's `link`
# arguments and perhaps `rpath` folders. Meson has no HIP language and allows one CUDA compiler, so builds
# use custom targets.
fs = import('fs')

warnings = ['-Wall', '-Wextra'] + (get_option('werror') ? ['-Werror'] : [])
cuda_libraries = ['-lcudart_static', '-ldl', '-lrt']
nvcc_arguments = ['-x', 'cu', '--extended-lambda', '-Xcompiler=' + ','.join(warnings)]
if get_option('werror')
  nvcc_arguments += '--Werror=all-warnings'
endif

# For the cell tables. Otherwise ptxas merges their functions into one kernel, taking five times as long.
nvcc_for_tables = ['-Xptxas=--cloning=no']

toolchains = {
  'host': {'compile': meson.get_compiler('cpp').cmd_array() + get_option('cpp_args') + warnings, 'link': []},
}

# The architecture of this machine's GPU, by back end.
gpus = {}
nvidia_smi = find_program('nvidia-smi', required: false)
if nvidia_smi.found()
  answer = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
  if answer.returncode() == 0
    gpus += {'cuda': 'sm_' + answer.stdout().split()[0].replace('.', '')}
  endif
endif
amdgpu_arch = find_program('amdgpu-arch', '/opt/rocm/llvm/bin/amdgpu-arch', required: false)
if amdgpu_arch.found()
  answer = run_command(amdgpu_arch, check: false)
  if answer.returncode() == 0 and answer.stdout().startswith('gfx')
    gpus += {'hip': answer.stdout().split()[0]}
  endif
endif
cuda_arch = get_option('nvidia_arch') == 'auto' ? gpus.get('cuda', 'sm_90') : get_option('nvidia_arch')
hip_arch = get_option('amd_arch') == 'auto' ? gpus.get('hip', 'gfx942') : get_option('amd_arch')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if nvcc.found()
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  toolchains += {
    'cuda': {
      'compile': [nvcc.full_path(), '-arch=' + cuda_arch] + nvcc_arguments,
      'for_tables': nvcc_for_tables,
      'link': ['-L' + cuda_root / 'lib64', '-L' + cuda_root / 'lib'] + cuda_libraries,
    },
  }
endif

hip_compiler = get_option('amd_compiler')
hipcc = find_program(hip_compiler[0], required: get_option('hip'))
if hipcc.found()
  hip_command = hip_compiler + ['-x', 'hip'] + warnings
  hip_runtime = get_option('amd_runtime')
  if hip_runtime == ''
    hip_runtime = fs.parent(fs.parent(hipcc.full_path())) / 'lib'
  endif
  toolchains += {
    'hip': {
      'compile': hip_command + ['--offload-arch=' + hip_arch],
      # The runtime may bring a newer C++ library than the linker sees.
      'link': ['-L' + hip_runtime, '-lamdhip64', '-Wl,--allow-shlib-undefined'],
      'rpath': [hip_runtime],
    },
  }
endif
