# libcsv and Debian's libsndfile ship no CMake package.
foreach(library IN ITEMS csv sndfile)
  find_library(KALTA_${library}_LIBRARY ${library})
  find_path(KALTA_${library}_INCLUDE_DIR ${library}.h)
  if(NOT KALTA_${library}_LIBRARY OR NOT KALTA_${library}_INCLUDE_DIR)
    message(FATAL_ERROR "lib${library} was not found. Install lib${library}-dev, or run scripts/setup.")
  endif()
  target_include_directories(kalta_objects SYSTEM PRIVATE ${KALTA_${library}_INCLUDE_DIR})
  target_link_libraries(kalta_objects PUBLIC ${KALTA_${library}_LIBRARY})
endforeach()
target_link_libraries(kalta_objects PUBLIC date::date-tz EXPAT::EXPAT LibArchive::LibArchive
                                           simdjson::simdjson ZLIB::ZLIB)

# Each file in these folders is one step: cells to values, text to rows, a format to typed columns,
# and columns to roles.
file(GLOB steps CONFIGURE_DEPENDS cells/*.cpp delimited/*.cpp sources/*.cpp roles/*.cpp)
target_sources(kalta_objects PRIVATE
  ${steps}
  breaks.cpp
  clock_changes.cpp
  grid.cpp
  inspect.cpp
  many_files.cpp
  recordings.cpp
  selection.cpp
  stream_head.cpp
  table.cpp
  table_stream.cpp
  time_order.cpp
  timeline.cpp)

add_subdirectory(arrow_module)
