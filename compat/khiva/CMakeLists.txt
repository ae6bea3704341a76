file(GLOB sources CONFIGURE_DEPENDS *.cpp modules/*.cpp)
add_library(khiva_c SHARED ${sources})
kalta_compile_by_folder(khiva_c)
target_link_libraries(khiva_c PRIVATE kalta::kalta fmt::fmt Threads::Threads)
# The adapter only checks and copies, so -O3 would cost compile time and gain nothing.
target_compile_options(khiva_c PRIVATE $<$<CONFIG:Release>:-O2>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(khiva_c PRIVATE LINKER:--version-script=${exports})
# The versions are Khiva's, so that programs linked with its library load this one.
set_target_properties(khiva_c PROPERTIES
  VERSION 0.5.0 SOVERSION 0 LINK_DEPENDS ${exports})
kalta_find_libraries_in(khiva_c $ORIGIN)

target_include_directories(khiva_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(TARGETS khiva_c EXPORT kalta-targets)
install(FILES khiva_c.h TYPE INCLUDE)
