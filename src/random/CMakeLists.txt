set(backend ${PROJECT_SOURCE_DIR}/src/backend)
target_sources(kalta_objects PRIVATE
  curand_scramble.cpp device_engine.cpp generator.cpp lane_seeding.cpp memory.cpp poisson.cpp
  request.cpp settings.cpp sobol_tables.cpp status.cpp surrogates.cpp twister_seeding.cpp
  ${backend}/cpu/random/engine.cpp ${backend}/cpu/random/kernels.cpp
  ${backend}/opencl/random/queue.cpp)
if(KALTA_HAS_CUDA)
  target_sources(kalta_objects PRIVATE ${backend}/cuda/random/launch.cu
                                       ${backend}/cuda/random/queue.cpp)
endif()
kalta_embed(random_stream_source ${backend}/opencl/random/stream.cl)

# These loops rely on the compiler's vectoriser, which needs leave to compute both sides of a choice.
# GCC must also keep the vectors of one statement side by side, and need not slow the build with a
# narrower copy of each loop for its last few values. clang-tidy reads GCC's flags too.
set(gcc_options -fno-tree-ter --param=vect-epilogues-nomask=0 -Wno-unused-command-line-argument)
set_source_files_properties(${backend}/cpu/random/kernels.cpp TARGET_DIRECTORY kalta_objects
  PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:${gcc_options}>")

install(FILES tables/NOTICE TYPE DOC RENAME NOTICE.random)
