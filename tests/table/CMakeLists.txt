kalta_add_test(table roles_test.cpp text_test.cpp time_test.cpp)
