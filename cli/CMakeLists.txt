kalta_require(CLI11 libcli11-dev CONFIG)

add_executable(kalta_cli columns.cpp command.cpp compute.cpp input.cpp inspection.cpp interrupt.cpp
                         json.cpp main.cpp output.cpp progress_bar.cpp window_option.cpp)
set_target_properties(kalta_cli PROPERTIES OUTPUT_NAME kalta)
target_link_libraries(kalta_cli PRIVATE kalta::kalta CLI11::CLI11 fmt::fmt
                                        nlohmann_json::nlohmann_json)
target_compile_definitions(kalta_cli PRIVATE KALTA_VERSION="${PROJECT_VERSION}")
# The work is done in the library. Optimising the argument parser or the JSON writer would only slow the build.
set_source_files_properties(command.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Debian's cpp-httplib is compiled, with the options that its pkg-config file names.
kalta_require(PkgConfig pkg-config)
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib)
if(NOT httplib_FOUND)
  message(FATAL_ERROR "cpp-httplib was not found. Install libcpp-httplib-dev, or run scripts/setup.")
endif()
kalta_require(xxHash libxxhash-dev)
target_include_directories(kalta_cli SYSTEM PRIVATE ${xxHash_INCLUDE_DIR})
target_link_libraries(kalta_cli PRIVATE PkgConfig::httplib simdjson::simdjson Threads::Threads)
target_link_options(kalta_cli PRIVATE LINKER:--disable-new-dtags)

# Each file in commands/ registers one command.
file(GLOB commands CONFIGURE_DEPENDS */*.cpp)
target_sources(kalta_cli PRIVATE ${commands})
kalta_compile_by_folder(kalta_cli)
target_include_directories(kalta_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
