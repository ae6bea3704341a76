# kalta_compile_by_folder(<target>) compiles the C++ files of each folder as one. Most of the time of
# a small file goes to headers and templates that its neighbors need too. CMake leaves out files
# that have options of their own.
function(kalta_compile_by_folder target)
  if(NOT KALTA_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    # Highway includes such a file again for each instruction set.
    file(STRINGS ${source} includes_itself REGEX "^#define HWY_TARGET_INCLUDE")
    if(NOT includes_itself)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
      # The topics' subfolders of one back end go together. As one, the table's subfolders would be
      # too large for g++ to inline in.
      string(REGEX MATCH "^(src/backend/[^/]+/|src/table/[^/]+/|src/detect/online/|[^/]+/[^/]+/|[^/]+/)" folder ${path})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
