include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
target_include_directories(kalta_objects SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
