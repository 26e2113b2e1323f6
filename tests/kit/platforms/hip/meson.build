amdgpu_arch = find_program('amdgpu-arch', '/opt/rocm/llvm/bin/amdgpu-arch', required: false)
if amdgpu_arch.found()
  answer = run_command(amdgpu_arch, check: false)
  if answer.returncode() == 0 and answer.stdout().startswith('gfx')
    gpus += {'hip': answer.stdout().split()[0]}
  endif
endif
hip_arch = get_option('amd_arch') == 'auto' ? gpus.get('hip', 'gfx942') : get_option('amd_arch')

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
      'on_gpu': true,
      'examples': true,
    },
  }
else
  lacking += {'hip': 'a HIP compiler'}
endif
