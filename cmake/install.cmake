include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/kalta)
install(TARGETS kalta EXPORT kalta-targets)
install(DIRECTORY include/kalta TYPE INCLUDE)
install(EXPORT kalta-targets NAMESPACE kalta:: FILE kalta-config.cmake
        DESTINATION ${package_directory})
write_basic_package_version_file(kalta-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kalta-config-version.cmake DESTINATION ${package_directory})
