kalta_add_test(devices device_test.cpp isolation_test.cpp)
if(KALTA_HAS_CUDA)
  target_sources(test_devices PRIVATE cuda_runtime_test.cpp)
endif()
