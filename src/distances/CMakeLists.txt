set(backend ${PROJECT_SOURCE_DIR}/src/backend)
target_sources(kalta_objects PRIVATE
  comparer.cpp distances.cpp gpu_comparer.cpp pairs.cpp spectra.cpp
  ${backend}/cpu/distances/comparer.cpp ${backend}/cpu/distances/kernels.cpp
  ${backend}/opencl/distances/kernels.cpp)
if(KALTA_HAS_CUDA)
  target_sources(kalta_objects PRIVATE ${backend}/cuda/distances/kernels.cu)
endif()

# The kernels are vectorised and unrolled by hand, so -O3 would only slow the build.
set_source_files_properties(${backend}/cpu/distances/kernels.cpp TARGET_DIRECTORY kalta_objects
                            PROPERTIES COMPILE_OPTIONS -O2)

kalta_embed(distances_source ${backend}/opencl/distances/kernels.cl)
