# Sets KALTA_HAS_CUDA, and enables the language when it is true.
set(KALTA_HAS_CUDA OFF)
if(KALTA_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

if(KALTA_CUDA AND CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit 12.0 QUIET)
  if(NOT CUDAToolkit_FOUND)
    message(WARNING "Kalta needs CUDA 12 or later; building without the CUDA back end")
    return()
  endif()
  # Machine code for the data-centre chips. Other GPUs compile the nearest PTX on first use.
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90a-real 90-virtual
      CACHE STRING "CUDA architectures")
  set(KALTA_CUDA_MACHINE_CODE ${CMAKE_CUDA_ARCHITECTURES})
  list(FILTER KALTA_CUDA_MACHINE_CODE INCLUDE REGEX "^[0-9]+[af]?(-real)?$")
  list(TRANSFORM KALTA_CUDA_MACHINE_CODE REPLACE "[^0-9]" "")
  list(JOIN KALTA_CUDA_MACHINE_CODE "," KALTA_CUDA_MACHINE_CODE)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  enable_language(CUDA)
  # CMake knows nvcc's flag for C++20 only from 3.25.2.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-Xcompiler=-ffp-contract=off>")
  set(KALTA_HAS_CUDA ON)
endif()
message(STATUS "Kalta CUDA back end: ${KALTA_HAS_CUDA}")
