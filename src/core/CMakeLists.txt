target_sources(kalta_objects PRIVATE device.cpp device_memory.cpp monitor.cpp series.cpp)
