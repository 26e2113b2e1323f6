# Generates the header of spec.yaml into generated/with_structs, which git ignores, and sets `has_structs`.
# A machine without the generator's packages uses the copy that it was given, if there is one.
structs_root = meson.project_source_root()
structs_output = structs_root / 'generated/with_structs'
structs_needs = 'generated/with_structs, which ./regenerate writes'

structs_python = find_program(structs_root / '.venv/bin/python', 'python3', required: false)
structs_are_fresh = structs_python.found() and run_command(
  structs_python,
  ['-m', 'atomsmith', 'generate', files('spec.yaml'), '--single-header', '--output', structs_output],
  env: {'PYTHONPATH': structs_root / 'generator'},
  check: false,
).returncode() == 0
has_structs = fs.is_file(structs_output / 'include/records/atomic.hpp')

assert(structs_are_fresh or not get_option('require_all'), 'the generator failed on tests/structs/spec.yaml')
if structs_are_fresh
  # Meson comes here again when a file that it has read changes, so the header follows the checked-in ones.
  foreach line : fs.read(structs_root / 'generated/.atomsmith-manifest').split('\n')
    if line.startswith('include/')
      fs.read(structs_root / 'generated' / line)
    endif
  endforeach
elif has_structs
  warning('the generator did not run, so generated/with_structs is used as it is')
endif
