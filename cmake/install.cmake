include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/kalta)
file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
kalta_find_libraries_in(kalta_cli $ORIGIN/${library_from_command} $ORIGIN/../lib)
kalta_find_libraries_in(kalta $ORIGIN)

install(TARGETS kalta EXPORT kalta-targets)
install(TARGETS kalta_cli)
if(TARGET kalta_arrow)
  install(TARGETS kalta_arrow DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/kalta TYPE INCLUDE)
install(EXPORT kalta-targets NAMESPACE kalta:: FILE kalta-config.cmake
        DESTINATION ${package_directory})
write_basic_package_version_file(kalta-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kalta-config-version.cmake DESTINATION ${package_directory})
