kalta_add_test(profile exactness_test.cpp hard_series.cpp naive.cpp sameness_test.cpp)
set_source_files_properties(naive.cpp PROPERTIES COMPILE_OPTIONS -O2)
