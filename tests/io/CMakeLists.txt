kalta_add_test(io text_test.cpp time_test.cpp)
