cuda_libraries = ['-lcudart_static', '-ldl', '-lrt']
nvcc_arguments = ['-x', 'cu', '--extended-lambda', '-Xcompiler=' + ','.join(warnings)]
if get_option('werror')
  nvcc_arguments += '--Werror=all-warnings'
endif

# For the cell tables. Otherwise ptxas merges their functions into one kernel, taking five times as long.
nvcc_for_tables = ['-Xptxas=--cloning=no']

nvidia_smi = find_program('nvidia-smi', required: false)
if nvidia_smi.found()
  answer = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
  if answer.returncode() == 0
    gpus += {'cuda': 'sm_' + answer.stdout().split()[0].replace('.', '')}
  endif
endif
cuda_arch = get_option('nvidia_arch') == 'auto' ? gpus.get('cuda', 'sm_90') : get_option('nvidia_arch')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if nvcc.found()
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  toolchains += {
    'cuda': {
      'compile': [nvcc.full_path(), '-arch=' + cuda_arch] + nvcc_arguments,
      'for_tables': nvcc_for_tables,
      'link': ['-L' + cuda_root / 'lib64', '-L' + cuda_root / 'lib'] + cuda_libraries,
      'on_gpu': true,
      'examples': true,
    },
  }
else
  lacking += {'cuda': 'nvcc'}
endif
