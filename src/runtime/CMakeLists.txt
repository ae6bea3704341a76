kalta_add_layer(runtime USES core)
kalta_link_library(kalta_runtime hwloc libhwloc-dev)
target_link_libraries(kalta_runtime PUBLIC TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
