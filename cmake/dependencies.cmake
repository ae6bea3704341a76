# kalta_require(<CMake package> <Debian package> [find_package arguments])
macro(kalta_require name debian_package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${name} was not found. Install ${debian_package}, or run scripts/setup.")
  endif()
endmacro()

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

kalta_require(Threads libc6-dev)
kalta_require(hwy libhwy-dev 1.0.3 CONFIG)
# The few processors with SSSE3 but not SSE4 get the portable code.
add_compile_definitions(HWY_DISABLED_TARGETS=HWY_SSSE3)
kalta_require(TBB libtbb-dev CONFIG)
kalta_require(fmt libfmt-dev CONFIG)
kalta_require(OpenCLHeaders opencl-c-headers CONFIG)
