kalta_add_test(core runtime_test.cpp series_test.cpp)
