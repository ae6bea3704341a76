kalta_add_test(regimes parts_test.cpp regimes_test.cpp)
