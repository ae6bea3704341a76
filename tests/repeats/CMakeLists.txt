kalta_add_test(repeats repeats_test.cpp)
