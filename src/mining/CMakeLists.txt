# The CMake package of KissFFT offers only its float32 library. Its header alone gives float64.
find_path(KALTA_KISSFFT_INCLUDE_DIR kissfft/kissfft.hh)
if(NOT KALTA_KISSFFT_INCLUDE_DIR)
  message(FATAL_ERROR "KissFFT was not found. Install libkissfft-dev, or run scripts/setup.")
endif()
target_include_directories(kalta_objects SYSTEM PRIVATE ${KALTA_KISSFFT_INCLUDE_DIR})

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/cpu/mining/*.cpp)
file(GLOB operations CONFIGURE_DEPENDS *.cpp)
target_sources(kalta_objects PRIVATE ${operations} ${kernels})

# GCC vectorises a choice between two numbers only without traps.
set_source_files_properties(${kernels} TARGET_DIRECTORY kalta_objects
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
