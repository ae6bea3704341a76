target_sources(kalta_objects PRIVATE npy_header.cpp)
