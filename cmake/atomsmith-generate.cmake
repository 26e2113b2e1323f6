# This file stands alone, so a project may copy it. Its functions keep the policies that are set here.
cmake_policy(PUSH)
cmake_policy(SET CMP0116 NEW)

# Asks for C++17 in each language that the consumer's directory has a compiler for. CMake refuses a feature
# of a language that only some other directory has enabled.
function(_atomsmith_require_17 target)
  target_compile_features(
    ${target}
    INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>" "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>"
              "$<$<BOOL:$<HIP_COMPILER_ID>>:hip_std_17>")
endfunction()

# atomsmith_generate(NAME SPEC file [BACKENDS cuda hip host])
#
# Defines the interface library NAME, which gives <NAME/atomic.hpp> in the namespace NAME. The header is
# generated at build time, and again when the spec, one that it extends, or the command changes.
function(atomsmith_generate name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" SPEC BACKENDS)
  if(NOT given_SPEC OR given_UNPARSED_ARGUMENTS OR given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: atomsmith_generate(NAME SPEC file [BACKENDS cuda hip host])")
  endif()
  find_program(ATOMSMITH_EXECUTABLE atomsmith DOC "The command of the Python package atomsmith" REQUIRED)

  cmake_path(ABSOLUTE_PATH given_SPEC OUTPUT_VARIABLE spec)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}-generated")
  set(header "${folder}/include/${name}/atomic.hpp")
  list(JOIN given_BACKENDS "," backends)
  list(TRANSFORM backends PREPEND "--backends=")

  # A single header, because Ninja would notice a change to an undeclared output one build too late.
  # It is touched, because Make would otherwise repeat the command after an edit that changes no output.
  add_custom_command(
    OUTPUT "${header}"
    COMMAND "${ATOMSMITH_EXECUTABLE}" generate "${spec}" -o "${folder}" --namespace "${name}" ${backends}
            --single-header --depfile "${folder}.d"
    COMMAND "${CMAKE_COMMAND}" -E touch "${header}"
    DEPENDS "${spec}" "${ATOMSMITH_EXECUTABLE}"
    DEPFILE "${folder}.d"
    VERBATIM)

  add_library(${name} INTERFACE "${header}")
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}/include>")
  _atomsmith_require_17(${name})
endfunction()

cmake_policy(POP)
