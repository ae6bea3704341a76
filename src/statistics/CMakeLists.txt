target_sources(kalta_objects PRIVATE statistics.cpp)
