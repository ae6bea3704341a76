# Debian has no Arrow C++, but its makers' pyarrow wheel holds the libraries and their headers.
set(KALTA_PYARROW_DIR "" CACHE PATH "The folder of the pyarrow package, for Parquet and Arrow files")
set(pyarrow ${KALTA_PYARROW_DIR})
if(NOT pyarrow)
  find_package(Python QUIET COMPONENTS Interpreter)
  execute_process(COMMAND ${Python_EXECUTABLE} -c
                  "import importlib.util as u; print(*u.find_spec('pyarrow').submodule_search_locations)"
                  OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(GLOB libraries ${pyarrow}/libarrow.so.* ${pyarrow}/libparquet.so.*)
if(NOT pyarrow OR NOT libraries)
  message(WARNING "pyarrow was not found, so Parquet and Arrow files will be refused. "
                  "Set KALTA_PYARROW_DIR, or run scripts/setup.")
  return()
endif()

add_library(kalta_arrow MODULE module.cpp)
target_include_directories(kalta_arrow PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(kalta_arrow SYSTEM PRIVATE ${pyarrow}/include)
target_link_libraries(kalta_arrow PRIVATE ${libraries})
# The work is done in Arrow. Optimising the calls to it would only slow the build.
target_compile_options(kalta_arrow PRIVATE -O0)
kalta_find_libraries_in(kalta_arrow ${pyarrow})
