target_sources(kalta_objects PRIVATE arithmetic.cpp batch.cpp device.cpp device_memory.cpp fourier.cpp host_memory.cpp monitor.cpp partition.cpp series.cpp)
