target_sources(kalta_objects PRIVATE arcs.cpp breaks.cpp crossings.cpp cuts.cpp cycle.cpp
                                     moments.cpp plan.cpp regimes.cpp running_sums.cpp search.cpp
                                     shape.cpp steps.cpp trace.cpp)
