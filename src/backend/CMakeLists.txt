# Each back end has its runtime at the top of its folder and a subfolder for each topic's kernels.
# A topic's own CMakeLists.txt lists those. portable/ runs the kernels of src/kernels.
target_sources(kalta_objects PRIVATE
  choose.cpp control.cpp device_id.cpp memory.cpp version.cpp
  cpu/arena.cpp cpu/devices.cpp cpu/topology.cpp
  opencl/accelerator.cpp opencl/compute_device.cpp opencl/context.cpp opencl/devices.cpp
  opencl/loader.cpp opencl/partition_list.cpp opencl/platform.cpp opencl/program_cache.cpp
  opencl/query.cpp opencl/runtime.cpp opencl/status.cpp opencl/sub_devices.cpp
  portable/cpu_entry_points.cpp portable/device.cpp portable/host_sort.cpp portable/on_cpu.cpp
  portable/on_opencl.cpp portable/run.cpp)
# The simd pragmas need no OpenMP library, and GCC vectorises comparisons only without traps.
set_source_files_properties(portable/cpu_entry_points.cpp TARGET_DIRECTORY kalta_objects PROPERTIES
                            COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;-DKALTA_HOST_SIMD")
kalta_embed(portable_source portable/entry_point.cl)
if(KALTA_HAS_CUDA)
  target_sources(kalta_objects PRIVATE cuda/architecture.cu cuda/devices.cpp cuda/runtime.cpp
                                       portable/cuda_entry_points.cu portable/on_cuda.cpp)
else()
  target_sources(kalta_objects PRIVATE cuda/no_cuda.cpp)
endif()

set_source_files_properties(version.cpp TARGET_DIRECTORY kalta_objects
                            PROPERTIES COMPILE_DEFINITIONS KALTA_VERSION="${PROJECT_VERSION}")
target_link_libraries(kalta_objects PUBLIC OpenCL::Headers hwy::hwy_contrib)
target_compile_definitions(kalta_objects PUBLIC CL_TARGET_OPENCL_VERSION=120
                                                CL_USE_DEPRECATED_OPENCL_1_1_APIS)
