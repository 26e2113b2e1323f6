project('own_spec', 'cpp', default_options: ['cpp_std=c++17'])

subdir('include/mylib')
executable('own_spec', 'main.cpp', dependencies: mylib_dep)
