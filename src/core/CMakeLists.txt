target_sources(kalta_objects PRIVATE device.cpp device_memory.cpp monitor.cpp partition.cpp series.cpp)
