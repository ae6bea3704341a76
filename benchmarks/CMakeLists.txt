kalta_require(CLI11 libcli11-dev CONFIG)
add_executable(profile_timer profile_timer.cpp)
target_link_libraries(profile_timer PRIVATE kalta_objects CLI11::CLI11)
target_compile_options(profile_timer PRIVATE -O0)
