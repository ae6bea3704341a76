add_executable(example_unusual unusual.cpp)
target_link_libraries(example_unusual PRIVATE kalta::kalta)
add_test(NAME examples.Unusual COMMAND example_unusual ${CMAKE_CURRENT_SOURCE_DIR}/ecg.csv)
set_tests_properties(examples.Unusual PROPERTIES PASS_REGULAR_EXPRESSION
                     "Discord at row [0-9]+.*A pattern of 198 rows occurs")
