target_include_directories(kalta_objects SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
