kalta_require(CLI11 libcli11-dev CONFIG)
add_executable(profile_timer profile_timer.cpp)
target_link_libraries(profile_timer PRIVATE kalta_objects CLI11::CLI11)
target_compile_options(profile_timer PRIVATE -O0)

add_executable(bench_random random.cpp)
target_include_directories(bench_random PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench_random PRIVATE KALTA_REAL_CURAND="${KALTA_REAL_CURAND}"
                                                KALTA_HAS_CUDA=$<BOOL:${KALTA_HAS_CUDA}>)
target_link_libraries(bench_random PRIVATE kalta::kalta fmt::fmt ${CMAKE_DL_LIBS}
                                           $<$<BOOL:${KALTA_HAS_CUDA}>:CUDA::cudart_static>)

add_executable(fma_loop fma_loop.cpp)
target_include_directories(fma_loop PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fma_loop PRIVATE hwy::hwy fmt::fmt Threads::Threads)
