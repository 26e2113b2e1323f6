# The headers as a CMake package. Tests, examples and benchmarks are built with Meson.
cmake_minimum_required(VERSION 3.22...3.31)

file(STRINGS VERSION atomsmith_version LIMIT_COUNT 1)
project(
  atomsmith
  VERSION ${atomsmith_version}
  DESCRIPTION "Atomics and scatter-reduce for CUDA, HIP, SYCL, OpenMP, MPI and the host"
  LANGUAGES NONE)

add_library(atomsmith INTERFACE)
add_library(atomsmith::atomsmith ALIAS atomsmith)
target_include_directories(atomsmith INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/generated/include>")

include(cmake/atomsmith-generate.cmake)
_atomsmith_require_17(atomsmith)

option(ATOMSMITH_INSTALL "Install atomsmith's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
if(ATOMSMITH_INSTALL)
  if(PROJECT_IS_TOP_LEVEL)
    # Nothing goes there, but GNUInstallDirs warns when it has no compiler to derive the folder from.
    set(CMAKE_INSTALL_LIBDIR lib)
  endif()
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/atomsmith")

  install(DIRECTORY generated/include/atomsmith TYPE INCLUDE)
  install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/atomsmith")
  install(TARGETS atomsmith EXPORT atomsmith-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT atomsmith-targets NAMESPACE atomsmith:: DESTINATION "${package_folder}")

  set(version_file "${PROJECT_BINARY_DIR}/atomsmith-config-version.cmake")
  write_basic_package_version_file("${version_file}" COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(FILES cmake/atomsmith-config.cmake cmake/atomsmith-generate.cmake "${version_file}"
          DESTINATION "${package_folder}")
endif()
