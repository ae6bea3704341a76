kalta_add_test(mining motifs_and_discords_test.cpp window_test.cpp)
