# Each example is built by every toolchain that was found, as NAME-BACKEND.
example_arguments = {
  'word_histogram': files('data/ferry.txt'),
  'scatter_reduce': files('data/readings.txt'),
  'shortest_paths': files('data/roads.mtx'),
  'particle_deposition': [],
  'splatting': [],
  'block_queue': [],
}

example_timeout = get_option('timeout') > 0 ? get_option('timeout') : 120
example_programs = []
foreach platform, toolchain : toolchains + emulated
  if not toolchain.get('examples', false)
    continue
  endif
  foreach example, arguments : example_arguments
    name = f'@example@-@platform@'
    object = custom_target(
      input: example + '.cpp',
      output: name + '.o',
      depfile: name + '.d',
      command: [
        toolchain['compile'], '-std=c++17', '-O2', '-I' + meson.project_source_root() / 'generated/include',
        '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
      ],
    )
    program = executable(
      name,
      object,
      link_language: 'cpp',
      link_args: toolchain['link'],
      link_with: toolchain.get('libraries', []),
      build_rpath: ':'.join(toolchain.get('rpath', [])),
      dependencies: dependency('threads'),
    )
    example_programs += program
    test(name, program, args: arguments, suite: 'examples', timeout: example_timeout)
    if example == 'scatter_reduce'
      comparison = find_program('compare_with_pytorch.py')
      test(name + '-pytorch', comparison, args: program, suite: 'examples', timeout: example_timeout)
    endif
  endforeach
endforeach
alias_target('examples', example_programs)
