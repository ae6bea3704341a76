kalta_add_test(core series_test.cpp)
