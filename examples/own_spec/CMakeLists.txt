cmake_minimum_required(VERSION 3.22)
project(own_spec LANGUAGES CXX)

find_package(atomsmith REQUIRED)
atomsmith_generate(mylib SPEC spec.yaml)

add_executable(own_spec main.cpp)
target_link_libraries(own_spec PRIVATE mylib)
