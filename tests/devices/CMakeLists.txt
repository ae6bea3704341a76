kalta_embed(runtime_test_source runtime_test.cl)
kalta_add_test(devices opencl_runtime_test.cpp)
