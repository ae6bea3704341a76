kalta_require(Python python3-dev 3.10 COMPONENTS Interpreter Development.Module
              ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
kalta_require(nanobind "nanobind from PyPI" CONFIG)

# Each file in bindings/ registers one topic.
file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(kalta_extension STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${bindings})
target_link_libraries(kalta_extension PRIVATE kalta::kalta OpenCL::Headers)
# The work is done in the library. Optimising the calls to it would only slow the build.
target_compile_options(kalta_extension PRIVATE -O0)
kalta_compile_by_folder(kalta_extension)
foreach(runtime nanobind-static nanobind-static-abi3)
  if(TARGET ${runtime})
    target_compile_options(${runtime} PRIVATE -O1)
    set_target_properties(${runtime} PROPERTIES SOURCES ${NB_DIR}/src/nb_combined.cpp)
  endif()
endforeach()

# The extension is the __init__ of the package kalta._core, so that one folder holds all that is
# built. scripts/setup links that folder into the source package.
set(core ${CMAKE_CURRENT_BINARY_DIR}/kalta/_core)
set_target_properties(kalta_extension PROPERTIES OUTPUT_NAME __init__
                                                 LIBRARY_OUTPUT_DIRECTORY ${core})

# An empty parent lets the stub generator import it under its full name.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/kalta/__init__.py "")
nanobind_add_stub(kalta_python MODULE kalta._core RECURSIVE PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR}
                  OUTPUT_PATH ${CMAKE_CURRENT_BINARY_DIR}/kalta OUTPUT ${core}/__init__.pyi
                  DEPENDS kalta_extension)

# The package finds the command in _core/bin and the library in _core/lib, here as when installed.
file(MAKE_DIRECTORY ${core})
foreach(folder bin lib)
  file(RELATIVE_PATH built ${core} ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${built} ${core}/${folder} SYMBOLIC)
endforeach()

# The component "python" is what a wheel adds to the source package.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
set(libraries kalta/_core/${CMAKE_INSTALL_LIBDIR})
kalta_find_libraries_in(kalta_extension $ORIGIN/${CMAKE_INSTALL_LIBDIR} $ORIGIN/lib)
install(TARGETS kalta_extension DESTINATION kalta/_core ${in_wheel})
install(TARGETS kalta_cli DESTINATION kalta/_core/bin ${in_wheel})
if(TARGET kalta_arrow)
  # It loads the libraries of the pyarrow that is installed beside the package.
  install(TARGETS kalta_arrow DESTINATION ${libraries} ${in_wheel})
  install(CODE "file(RPATH_SET NEW_RPATH [[$ORIGIN/../../../pyarrow]]
                FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${libraries}/libkalta_arrow.so\")"
          ${in_wheel})
endif()
install(DIRECTORY ${core}/ DESTINATION kalta/_core ${in_wheel} FILES_MATCHING PATTERN *.pyi
        PATTERN bin EXCLUDE PATTERN lib EXCLUDE PATTERN __pycache__ EXCLUDE)
set(KALTA_NOTICES "" CACHE PATH "Licences for a wheel, of dependencies that are not from Debian")
install(CODE "
  execute_process(COMMAND [[${Python_EXECUTABLE}]] [[${CMAKE_CURRENT_SOURCE_DIR}/bundle.py]]
                  \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/kalta/_core\" [[${CMAKE_INSTALL_LIBDIR}]]
                  [[$<TARGET_FILE:kalta_cli>]] [[--cuda=${CUDAToolkit_BIN_DIR}]]
                  [[--notices=${KALTA_NOTICES}]] COMMAND_ERROR_IS_FATAL ANY)"
  ${in_wheel})
