kalta_add_test(scan scan_test.cpp)
