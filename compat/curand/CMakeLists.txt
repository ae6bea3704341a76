add_library(kalta_curand SHARED cuda.cpp distribution.cpp generator.cpp tables.cpp)
kalta_compile_by_folder(kalta_curand)
target_link_libraries(kalta_curand PRIVATE kalta::kalta)
target_compile_definitions(kalta_curand PRIVATE KALTA_HAS_CUDA=$<BOOL:${KALTA_HAS_CUDA}>)
if(KALTA_HAS_CUDA)
  target_link_libraries(kalta_curand PRIVATE CUDA::cudart_static)
endif()
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(kalta_curand PRIVATE LINKER:--version-script=${exports})
set_target_properties(kalta_curand PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports}
  EXPORT_NAME curand)
kalta_find_libraries_in(kalta_curand $ORIGIN)

set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/kalta/curand)
target_include_directories(kalta_curand INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                  $<INSTALL_INTERFACE:${header_folder}>)
install(TARGETS kalta_curand EXPORT kalta-targets)
install(FILES curand.h DESTINATION ${header_folder})

# NVIDIA's library, for the tests and the benchmark to compare with; empty if there is none.
find_library(KALTA_CURAND_PATH NAMES libcurand.so.10 HINTS ${CUDAToolkit_LIBRARY_DIR}
             PATHS /usr/local/cuda/lib64)
set(KALTA_REAL_CURAND "" CACHE INTERNAL "")
if(KALTA_CURAND_PATH)
  set(KALTA_REAL_CURAND ${KALTA_CURAND_PATH} CACHE INTERNAL "")
endif()
