kalta_require(xxHash libxxhash-dev)
target_include_directories(kalta_objects SYSTEM PRIVATE ${xxHash_INCLUDE_DIR})

set(backend ${PROJECT_SOURCE_DIR}/src/backend)
target_sources(kalta_objects PRIVATE
  checkpoint.cpp checkpoint_file.cpp crew.cpp engine.cpp gpu_arena.cpp gpu_pass.cpp gpu_screen.cpp
  gpu_searcher.cpp grades.cpp guesses.cpp matrix_profile.cpp nearest.cpp noise.cpp request.cpp results.cpp
  schedule.cpp screen_plan.cpp seed.cpp sweeps.cpp tile_worker.cpp tiles.cpp values.cpp windows.cpp
  ${backend}/cpu/parallel.cpp
  ${backend}/cpu/profile/direct.cpp ${backend}/cpu/profile/searcher.cpp
  ${backend}/cpu/profile/suspects.cpp ${backend}/cpu/profile/sweep.cpp
  ${backend}/cpu/profile/walk.cpp ${backend}/opencl/profile/kernels.cpp)
if(KALTA_HAS_CUDA)
  target_sources(kalta_objects PRIVATE ${backend}/cuda/profile/kernels.cu)
endif()

# The kernels' bounds are clamped with min and max, which GCC vectorises only without traps.
set_source_files_properties(${backend}/cpu/profile/direct.cpp ${backend}/cpu/profile/sweep.cpp
                            ${backend}/cpu/profile/walk.cpp TARGET_DIRECTORY kalta_objects
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

kalta_embed(profile_sweep_source ${backend}/opencl/profile/sweep.cl)
kalta_embed(profile_settle_source ${backend}/opencl/profile/settle.cl)
