# The CMake package of KissFFT offers only its float32 library. Its header alone gives float64.
find_path(KALTA_KISSFFT_INCLUDE_DIR kissfft/kissfft.hh)
if(NOT KALTA_KISSFFT_INCLUDE_DIR)
  message(FATAL_ERROR "KissFFT was not found. Install libkissfft-dev, or run scripts/setup.")
endif()
target_include_directories(kalta_objects SYSTEM PRIVATE ${KALTA_KISSFFT_INCLUDE_DIR})

target_sources(kalta_objects PRIVATE
  discords.cpp
  motifs.cpp
  ranking.cpp
  values.cpp
  variogram.cpp
  window.cpp
  window_distances.cpp)
