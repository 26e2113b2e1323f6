include("${CMAKE_CURRENT_LIST_DIR}/atomsmith-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/atomsmith-generate.cmake")
