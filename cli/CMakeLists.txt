kalta_require(CLI11 libcli11-dev CONFIG)
kalta_require(nlohmann_json nlohmann-json3-dev CONFIG)

add_executable(kalta_cli command.cpp compute.cpp input.cpp interrupt.cpp main.cpp output.cpp
                         progress_bar.cpp scan_json.cpp scan_text.cpp)
set_target_properties(kalta_cli PROPERTIES OUTPUT_NAME kalta)
target_link_libraries(kalta_cli PRIVATE kalta::kalta CLI11::CLI11 fmt::fmt
                                        nlohmann_json::nlohmann_json)
target_compile_definitions(kalta_cli PRIVATE KALTA_VERSION="${PROJECT_VERSION}")
# The work is done in the library. Optimising the argument parser or the JSON writer would only slow the build.
set_source_files_properties(command.cpp scan_json.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Each file in commands/ registers one command.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
target_sources(kalta_cli PRIVATE ${commands})
target_include_directories(kalta_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
