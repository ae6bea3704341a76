target_sources(kalta_objects PRIVATE device.cpp monitor.cpp series.cpp)
