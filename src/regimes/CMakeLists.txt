target_sources(kalta_objects PRIVATE arcs.cpp breaks.cpp crossings.cpp cycle.cpp moments.cpp
                                     plan.cpp regimes.cpp search.cpp shape.cpp steps.cpp trace.cpp)
