# Stand-ins for what no installable driver does. The real loader opens them.
foreach(library layer driver)
  add_library(kalta_test_${library} MODULE test_${library}.cpp)
  target_include_directories(kalta_test_${library} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(kalta_test_${library} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_compile_options(kalta_test_${library} PRIVATE -O1)
  target_link_libraries(kalta_test_${library} PRIVATE OpenCL::Headers)
endforeach()

kalta_embed(runtime_test_source runtime_test.cl)
kalta_add_test(opencl runtime_test.cpp)
add_dependencies(test_opencl kalta_test_layer)

# A program of its own, as it sees the test driver in place of the real ones.
kalta_add_test(opencl_api api_test.cpp)
add_dependencies(test_opencl_api kalta_test_driver)
