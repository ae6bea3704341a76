kalta_require(GTest "libgtest-dev and libgmock-dev" CONFIG)
include(GoogleTest)

add_custom_target(unit_tests)

# kalta_add_test(<topic> <sources>...) builds bin/test_<topic> with access to the library's insides.
function(kalta_add_test topic)
  add_executable(test_${topic} ${ARGN})
  target_include_directories(test_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${topic} PRIVATE kalta_objects GTest::gmock GTest::gtest_main)
  # Optimising assertions costs more in compiling than it saves in running.
  target_compile_options(test_${topic} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  kalta_compile_by_folder(test_${topic})
  gtest_discover_tests(test_${topic} TEST_PREFIX ${topic}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit)
  add_dependencies(unit_tests test_${topic})
endfunction()

# kalta_add_race_test(<topic> <filter>) runs those tests of the topic under Oclgrind.
function(kalta_add_race_test topic filter)
  find_program(OCLGRIND oclgrind)
  if(OCLGRIND)
    add_test(NAME ${topic}.Oclgrind.FindsNoRace
             COMMAND ${OCLGRIND} --data-races --uniform-writes $<TARGET_FILE:test_${topic}>
                     --gtest_filter=${filter})
    # Oclgrind reports in its output, not in its exit status.
    set_tests_properties(${topic}.Oclgrind.FindsNoRace PROPERTIES
                         FAIL_REGULAR_EXPRESSION "data race|Invalid |divergence|SKIPPED")
  endif()
endfunction()

# Each folder with a CMakeLists.txt holds one topic's tests.
file(GLOB topics CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(topic IN LISTS topics)
  cmake_path(GET topic PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
