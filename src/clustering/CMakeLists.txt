target_sources(kalta_objects PRIVATE assigner.cpp centroids.cpp clustering.cpp)
