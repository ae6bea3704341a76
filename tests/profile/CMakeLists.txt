kalta_add_test(profile exactness_test.cpp guesses_test.cpp hard_series.cpp job_test.cpp naive.cpp
               sameness_test.cpp screen_bound_test.cpp)
add_dependencies(test_profile kalta_test_layer)
target_compile_definitions(test_profile PRIVATE KALTA_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
set_source_files_properties(naive.cpp PROPERTIES COMPILE_OPTIONS -O2)

kalta_add_race_test(profile *MatchesOnATinySeries/opencl0)
