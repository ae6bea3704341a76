# Each back end has its driver at the top of its folder, and a subfolder for each topic's kernels. The
# other folders hold what they share.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
if(KALTA_HAS_CUDA)
  list(REMOVE_ITEM sources cuda/no_cuda.cpp)
else()
  list(FILTER sources EXCLUDE REGEX "^cuda/")
  list(APPEND sources cuda/no_cuda.cpp)
endif()
kalta_add_layer(backend USES kernels runtime SOURCES ${sources})
target_link_libraries(kalta_backend PUBLIC hwy::hwy_contrib)
if(KALTA_HAS_CUDA)
  target_link_libraries(kalta_backend PUBLIC CUDA::cudart_static)
  set_source_files_properties(cuda/devices.cpp PROPERTIES
                              COMPILE_DEFINITIONS "KALTA_CUDA_MACHINE_CODE=${KALTA_CUDA_MACHINE_CODE}")
endif()
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS KALTA_VERSION="${PROJECT_VERSION}")

kalta_embed(portable_source opencl/entry_point.cl)
kalta_embed(distances_source opencl/distances/kernels.cl)
kalta_embed(random_stream_source opencl/random/stream.cl)
foreach(program channels rows suspects sweep)
  kalta_embed(join_${program}_source opencl/join/${program}.cl)
endforeach()

# GCC vectorises a choice between two numbers only without traps.
set(vectorised channels core_basis core_search correlate diagonals direct row_scan select sweep tally_sweep warp)
list(TRANSFORM vectorised REPLACE ".+" "cpu/join/\\0.cpp")
set_source_files_properties(${vectorised} PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# The simd pragmas need no OpenMP library.
set_source_files_properties(cpu/entry_points.cpp PROPERTIES
                            COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;-DKALTA_HOST_SIMD")
# These are vectorised and unrolled by hand, so -O3 would only slow the build.
set_source_files_properties(cpu/distances/kernels.cpp PROPERTIES COMPILE_OPTIONS -O2)
# GCC must keep the vectors of one statement side by side, and need not slow the build with a
# narrower copy of each loop for its last few values. clang-tidy reads GCC's flags too.
set(gcc_options -fno-tree-ter --param=vect-epilogues-nomask=0 -Wno-unused-command-line-argument)
set_source_files_properties(cpu/random/kernels.cpp PROPERTIES
                            COMPILE_OPTIONS "-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:${gcc_options}>")
