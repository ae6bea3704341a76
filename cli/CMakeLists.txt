kalta_require(CLI11 libcli11-dev CONFIG)
kalta_require(nlohmann_json nlohmann-json3-dev CONFIG)

add_executable(kalta_cli columns.cpp command.cpp compute.cpp growing_file.cpp input.cpp
                         inspection.cpp interrupt.cpp json.cpp main.cpp output.cpp progress_bar.cpp
                         scan/csv.cpp scan/report.cpp scan/text.cpp scan/trace.cpp)
kalta_embed(report_page scan/report.html)
kalta_embed(report_script scan/report.js)
kalta_embed(report_style scan/report.css)
set_target_properties(kalta_cli PROPERTIES OUTPUT_NAME kalta)
target_link_libraries(kalta_cli PRIVATE kalta::kalta CLI11::CLI11 fmt::fmt
                                        nlohmann_json::nlohmann_json)
target_compile_definitions(kalta_cli PRIVATE KALTA_VERSION="${PROJECT_VERSION}")
# The work is done in the library. Optimising the argument parser or the JSON writer would only slow the build.
set_source_files_properties(command.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Each file in commands/ registers one command.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
target_sources(kalta_cli PRIVATE ${commands})
kalta_compile_by_folder(kalta_cli)
target_include_directories(kalta_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                                             ${PROJECT_BINARY_DIR}/generated)
