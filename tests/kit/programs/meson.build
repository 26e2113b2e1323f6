# Builds one program, and one Meson test, for each entry of `configurations`. An entry has:
#   backend     whose platform it runs on
#   toolchain   as in platforms/meson.build
#   arguments   for the compiler
#   optimise    ['-O2'] unless given
#   standard    c++17 unless given
#   types       the types whose cells it tests; all unless given
#   scenarios   keys of `scenario_sources`; all unless given
#   sources     further sources, by name
#   variants    whether it also runs every order, scope and space of every instruction
#   table       whose instructions those are, if not the back end's own
#   run         arguments for the program
#   environment  variables with which it runs
#   emulator    for a cross compiler, the program that runs its output and a list of arguments
#   suffix      that a cross compiler adds to a program's name
#   timeout     in seconds; 900 unless given
#   rehearses   whether the build runs it once, to fill a cache of kernels that are compiled at their launch
#   wrapper     a command to run the program under
#   program_of  an earlier entry, whose program it runs in place of building one
kit_root = fs.parent(meson.current_source_dir())
include_arguments = ['-I' + kit_root, '-I' + generated_root / 'tests', '-I' + generated_root / 'include']

check_sources = files(
  '../checks/atomicity.cpp',
  '../checks/crowd.cpp',
  '../checks/history.cpp',
  '../checks/inputs.cpp',
  '../checks/jobs.cpp',
  '../checks/laws.cpp',
  '../checks/numbers.cpp',
  '../checks/reference.cpp',
  '../checks/records.cpp',
  '../checks/structs.cpp',
  '../checks/values.cpp',
  '../harness/cases.cpp',
)

# Those for a toolchain with `no_int128` are built only if a program needs them.
checks_libraries = {}
foreach name, arguments : {'checks': [], 'checks-no-int128': ['-DSUITE_NO_INT128']}
  checks_libraries += {
    name: static_library(
      name,
      check_sources,
      '../harness/catch_main.cpp',
      include_directories: ['..', '../platforms/host'],
      cpp_args: arguments,
      dependencies: catch2_dep,
      override_options: ['optimization=1'],
      build_by_default: false,
    ),
  }
endforeach

# A Catch2 from another prefix may need that prefix's own C++ library.
catch2_libraries = catch2_dep.get_variable(pkgconfig: 'libdir', default_value: '')
catch2_link = catch2_libraries == '' ? [] : ['-L' + catch2_libraries]
threads_dep = dependency('threads')

programs = {}
cross_checks = {}
foreach name, configuration : configurations
  if 'program_of' in configuration
    programs += {name: programs[configuration['program_of']]}
    continue
  endif
  backend = configuration['backend']
  toolchain = configuration['toolchain']
  for_tables = toolchain.get('for_tables', [])
  no_int128 = toolchain.get('no_int128', false)
  checks_library = checks_libraries[no_int128 ? 'checks-no-int128' : 'checks']

  units = {'platform': [files(platforms_root / backend / 'runtime.cpp')]}
  foreach type : configuration.get('types', spec_types)
    if (get_option('types') == [] or type in get_option('types')) and not (no_int128 and type in ['i128', 'u128'])
      units += {type: [cells_source, ['-DPART_' + type] + for_tables]}
    endif
  endforeach
  if configuration.get('variants', false) and get_option('types') == []
    table = configuration.get('table', backend)
    foreach part : variant_parts[table]
      units += {part: [variants_source, ['-DTABLE_' + table, '-DPART_' + part] + for_tables]}
    endforeach
  endif
  foreach scenario, source : scenario_sources
    if scenario in configuration.get('scenarios', [scenario])
      units += {scenario: [source]}
    endif
  endforeach
  foreach unit, source : configuration.get('sources', {})
    units += {unit: [source]}
  endforeach

  common = ['-std=' + configuration.get('standard', 'c++17'), '-I' + platforms_root / backend]
  common += include_arguments + (no_int128 ? ['-DSUITE_NO_INT128'] : [])
  dependency_file = ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
  command = toolchain['compile'] + common + configuration.get('optimise', ['-O2'])
  command += configuration.get('arguments', [])
  objects = []
  foreach unit, parts : units
    objects += custom_target(
      f'@name@-@unit@.o',
      input: parts[0],
      output: f'@name@-@unit@.o',
      depfile: f'@name@-@unit@.d',
      depend_files: backend == 'host' ? [] : backend_headers,
      command: command + parts.get(1, []) + dependency_file,
    )
  endforeach

  rpath = ':'.join([catch2_libraries] + toolchain.get('rpath', [])).strip(':')
  if 'emulator' in configuration
    compiler = ' '.join(toolchain['compile'])
    if compiler not in cross_checks
      compiled = []
      foreach source : check_sources + files('../harness/bare_main.cpp')
        unit = fs.stem(source)
        compiled += custom_target(
          f'@name@-check-@unit@.o',
          input: source,
          output: f'@name@-check-@unit@.o',
          depfile: f'@name@-check-@unit@.d',
          command: toolchain['compile'] + common + ['-O1'] + dependency_file,
        )
      endforeach
      cross_checks += {compiler: compiled}
    endif
    program = custom_target(
      'test-' + name,
      input: objects + cross_checks[compiler],
      output: 'test-' + name + configuration.get('suffix', ''),
      command: toolchain['compile'] + ['@INPUT@', '-pthread', '-o', '@OUTPUT@'] + toolchain['link'],
    )
  elif 'linker' in toolchain
    libraries = catch2_link + ['-lCatch2', '-pthread'] + (rpath == '' ? [] : ['-Wl,-rpath,' + rpath]) + toolchain['link']
    program = custom_target(
      'test-' + name,
      input: objects + checks_library,
      output: 'test-' + name,
      command: toolchain['linker'] + ['@INPUT@', '-o', '@OUTPUT@'] + libraries,
    )
  else
    program = executable(
      'test-' + name,
      objects,
      link_whole: checks_library,
      link_with: toolchain.get('libraries', []),
      link_args: toolchain['link'] + catch2_link,
      build_rpath: rpath,
      dependencies: [catch2_dep, threads_dep],
      build_by_default: false,
    )
  endif
  programs += {name: program}
endforeach

foreach name, configuration : configurations
  runner = programs[name]
  arguments = ['--reporter', 'compact'] + configuration.get('run', [])
  on_gpu = configuration['toolchain'].get('on_gpu', false)
  if 'emulator' in configuration
    runner = configuration['emulator'][0]
    arguments = configuration['emulator'][1] + [programs[name]]
  elif on_gpu or 'wrapper' in configuration
    runner = find_program('sh')
    arguments = files('go_on_after_faults.sh') + configuration.get('wrapper', []) + [programs[name]] + arguments
  endif
  variables = configuration['toolchain'].get('environment', {}) + configuration.get('environment', {})
  seconds = configuration.get('timeout', 900)
  rehearsal = []
  if configuration.get('rehearses', false)
    # Only the test judges the outcome.
    rehearsal = custom_target(
      output: name + '-rehearsal.log',
      command: ['sh', '-c', f'timeout @seconds@ "$@" 2>&1 || true', 'sh', programs[name], arguments, '--brief'],
      env: variables,
      capture: true,
    )
  endif
  # A program on the CPU runs alone, so that its threads really run together.
  test(
    name,
    runner,
    args: arguments,
    depends: rehearsal,
    env: variables,
    timeout: seconds,
    is_parallel: on_gpu,
  )
endforeach
