kalta_add_test(distances distances_test.cpp)
