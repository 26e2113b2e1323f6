toolchains += {
  'host': {
    'compile': meson.get_compiler('cpp').cmd_array() + get_option('cpp_args') + warnings,
    'link': [],
    'examples': true,
  },
}
