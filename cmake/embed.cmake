# kalta_embed(<name> <file>) writes the header "embedded/<name>.hpp", in which
# kalta::embedded::<name> is the text of <file> as a std::string_view. Each #include "..." is
# replaced by its file, found beside the includer or under src/; one with #pragma once comes once.
# This happens at configuration, so that the header exists for tools that run before a build.
function(kalta_embed name file)
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  set_property(GLOBAL PROPERTY kalta_embedded_once "")
  _kalta_expand_includes("${file}" text)
  set(header ${PROJECT_BINARY_DIR}/generated/embedded/${name}.hpp)
  file(WRITE ${header}.draft
       "#pragma once\n\n#include <string_view>\n\nnamespace kalta::embedded {\n\n"
       "using std::string_view_literals::operator\"\"sv;\n"
       "inline constexpr std::string_view ${name} = R\"kalta_source(${text})kalta_source\"sv;\n\n}\n")
  file(COPY_FILE ${header}.draft ${header} ONLY_IF_DIFFERENT)
  file(REMOVE ${header}.draft)
endfunction()

function(_kalta_expand_includes file result)
  get_property(seen GLOBAL PROPERTY kalta_embedded_once)
  if(file IN_LIST seen)
    set(${result} "" PARENT_SCOPE)
    return()
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" rest)
  if(rest MATCHES "#pragma once")
    set_property(GLOBAL APPEND PROPERTY kalta_embedded_once "${file}")
    string(REPLACE "#pragma once" "" rest "${rest}")
  endif()

  cmake_path(GET file PARENT_PATH folder)
  set(text "")
  set(rest "\n${rest}")
  while(rest MATCHES "\n#include \"([^\"]+)\"[^\n]*")
    set(line "${CMAKE_MATCH_0}")
    cmake_path(SET included NORMALIZE "${folder}/${CMAKE_MATCH_1}")
    if(NOT EXISTS "${included}")
      cmake_path(SET included NORMALIZE "${PROJECT_SOURCE_DIR}/src/${CMAKE_MATCH_1}")
    endif()
    _kalta_expand_includes("${included}" expansion)
    string(FIND "${rest}" "${line}" start)
    string(LENGTH "${line}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    string(APPEND text "${before}${expansion}")
  endwhile()
  set(${result} "${text}${rest}" PARENT_SCOPE)
endfunction()
