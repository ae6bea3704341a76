kalta_add_test(table text_test.cpp time_test.cpp)
