# kalta_require(<CMake package> <Debian package> [find_package arguments])
macro(kalta_require name debian_package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${name} was not found. Install ${debian_package}, or run scripts/setup.")
  endif()
endmacro()

# For what has no CMake package: kalta_find_header(<header> <Debian package>), and
# kalta_link_library(<target> <name> <Debian package>), whose header is <name>.h.
function(kalta_find_header header debian_package)
  string(MAKE_C_IDENTIFIER KALTA_${header}_DIR folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    message(FATAL_ERROR "${header} was not found. Install ${debian_package}, or run scripts/setup.")
  endif()
  target_include_directories(kalta_settings SYSTEM INTERFACE ${${folder}})
endfunction()

function(kalta_link_library target name debian_package)
  kalta_find_header(${name}.h ${debian_package})
  find_library(KALTA_${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(${target} PUBLIC ${KALTA_${name}_LIBRARY})
endfunction()

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

kalta_require(Threads libc6-dev)
kalta_require(hwy libhwy-dev 1.0.3 CONFIG)
# The few processors with SSSE3 but not SSE4 get the portable code. SVE's vectors have no size that
# is known when compiling, so ARM runs on NEON.
add_compile_definitions(
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # Every such processor has NEON, so there is nothing to choose at run time. Highway's functions are
  # marked as needing AES too, which no kernel uses.
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-march=armv8-a+crypto;-Wno-psabi>")
endif()
kalta_require(TBB libtbb-dev CONFIG)
kalta_require(fmt libfmt-dev CONFIG)
kalta_require(date libhowardhinnant-date-dev CONFIG)
kalta_require(EXPAT libexpat1-dev)
kalta_require(LibArchive libarchive-dev)
kalta_require(simdjson libsimdjson-dev CONFIG)
kalta_require(nlohmann_json nlohmann-json3-dev CONFIG)
kalta_require(ZLIB zlib1g-dev)
kalta_require(OpenCLHeaders opencl-c-headers CONFIG)
