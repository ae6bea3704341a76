target_sources(kalta_objects PRIVATE normalization.cpp)
