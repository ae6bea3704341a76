file(GLOB sources CONFIGURE_DEPENDS *.cpp cells/*.cpp delimited/*.cpp sources/*.cpp roles/*.cpp)
kalta_add_layer(table USES runtime SOURCES ${sources})
kalta_link_library(kalta_table csv libcsv-dev)
kalta_link_library(kalta_table sndfile libsndfile1-dev)
target_link_libraries(kalta_table PUBLIC date::date-tz EXPAT::EXPAT LibArchive::LibArchive
                                         simdjson::simdjson ZLIB::ZLIB)

add_subdirectory(arrow_module)
