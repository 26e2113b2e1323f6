project('consumer', 'cpp', default_options: ['cpp_std=c++17', 'warning_level=3', 'werror=true'])

atomsmith_dep = dependency('atomsmith', version: '>=0.1')
executable('consumer', 'main.cpp', dependencies: atomsmith_dep)
