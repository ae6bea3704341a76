# Each back end has its runtime at the top of its folder and a subfolder for each topic's kernels.
# A topic's own CMakeLists.txt lists those.
target_sources(kalta_objects PRIVATE cpu/arena.cpp)
