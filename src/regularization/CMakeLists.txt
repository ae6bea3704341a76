target_sources(kalta_objects PRIVATE group_by.cpp)
