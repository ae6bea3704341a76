kalta_add_test(devices device_test.cpp isolation_test.cpp)
if(KALTA_HAS_CUDA)
  target_sources(test_devices PRIVATE cuda_runtime_test.cpp)
endif()

set(KALTA_INTEL_OPENCL "" CACHE PATH "A conda environment with intel-opencl-rt, to test on")
if(KALTA_INTEL_OPENCL)
  add_test(NAME devices.Intel.RunsEveryPartition COMMAND test_devices --gtest_filter=OpenCLParts.*)
  # The driver vanishes without its own libstdc++ and oneTBB. hwloc is told of two NUMA nodes.
  set(libraries ${KALTA_INTEL_OPENCL}/lib)
  set(environment OCL_ICD_VENDORS=${libraries}/intel-ocl-cpu/libintelocl.so
                  LD_PRELOAD=${libraries}/libstdc++.so.6:${libraries}/libtbb.so.12
                  "HWLOC_SYNTHETIC=numa:2 core:1 pu:1" HWLOC_THISSYSTEM=1)
  set_tests_properties(devices.Intel.RunsEveryPartition PROPERTIES ENVIRONMENT "${environment}"
                       FAIL_REGULAR_EXPRESSION SKIPPED)
endif()

# Each C++ example in these pages is built against the shared library, and run.
foreach(page devices opencl)
  set(page_file ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_file})
  file(READ ${page_file} rest)
  set(number 0)
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    math(EXPR number "${number} + 1")
    set(example example_${page}_${number})
    set(rest "${CMAKE_MATCH_2}")
    file(CONFIGURE OUTPUT ${example}.cpp CONTENT "@CMAKE_MATCH_1@" @ONLY)
    add_executable(${example} ${CMAKE_CURRENT_BINARY_DIR}/${example}.cpp)
    target_compile_options(${example} PRIVATE -O0)
    target_link_libraries(${example} PRIVATE kalta::kalta OpenCL::Headers)
    set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME devices.Docs.${example} COMMAND ${example})
  endwhile()
endforeach()
