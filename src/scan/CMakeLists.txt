target_sources(kalta_objects PRIVATE anomalies.cpp grid.cpp repair.cpp scan.cpp)
