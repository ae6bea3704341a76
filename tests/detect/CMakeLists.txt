kalta_add_test(detect detect_test.cpp)
