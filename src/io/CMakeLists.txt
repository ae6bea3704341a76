# libcsv ships no CMake package, and that of date would link its time zone database.
find_path(KALTA_DATE_INCLUDE_DIR date/date.h)
find_library(KALTA_CSV_LIBRARY csv)
find_path(KALTA_CSV_INCLUDE_DIR csv.h)
if(NOT KALTA_DATE_INCLUDE_DIR OR NOT KALTA_CSV_LIBRARY OR NOT KALTA_CSV_INCLUDE_DIR)
  message(FATAL_ERROR "libcsv or date was not found. Install libcsv-dev and "
                      "libhowardhinnant-date-dev, or run scripts/setup.")
endif()
target_include_directories(kalta_objects SYSTEM PRIVATE ${KALTA_DATE_INCLUDE_DIR}
                                                        ${KALTA_CSV_INCLUDE_DIR})
target_link_libraries(kalta_objects PUBLIC ${KALTA_CSV_LIBRARY})

target_sources(kalta_objects PRIVATE
  calendar.cpp
  cell.cpp
  column_names.cpp
  column_roles.cpp
  decoder.cpp
  id_column.cpp
  layout.cpp
  npy_header.cpp
  number.cpp
  number_column.cpp
  numeric_times.cpp
  read_npy.cpp
  read_text.cpp
  records.cpp
  separator.cpp
  table.cpp
  table_stream.cpp
  time_column.cpp
  timeline.cpp
  timestamp.cpp)
