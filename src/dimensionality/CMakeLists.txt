target_sources(kalta_objects PRIVATE aggregates.cpp farthest.cpp lines.cpp points.cpp segments.cpp)
