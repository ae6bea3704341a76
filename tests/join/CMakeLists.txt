kalta_add_test(join exactness_test.cpp guesses_test.cpp hard_series.cpp job_test.cpp naive.cpp
               pruning_test.cpp reductions_test.cpp sameness_test.cpp screen_bound_test.cpp)
add_dependencies(test_join kalta_test_layer)
target_compile_definitions(test_join PRIVATE KALTA_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
set_source_files_properties(naive.cpp PROPERTIES COMPILE_OPTIONS -O2)

kalta_add_race_test(join *MatchesOnATinySeries/opencl0)
