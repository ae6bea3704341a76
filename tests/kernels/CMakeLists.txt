kalta_embed(prelude_probe_source prelude_probe.h)
kalta_add_test(kernels kernels_test.cpp)

find_program(OCLGRIND oclgrind)
if(OCLGRIND)
  add_test(NAME kernels.Oclgrind.FindsNoRace
           COMMAND ${OCLGRIND} --data-races --uniform-writes $<TARGET_FILE:test_kernels>
                   --gtest_filter=*/opencl0)
  # Oclgrind reports in its output, not in its exit status.
  set_tests_properties(kernels.Oclgrind.FindsNoRace PROPERTIES
                       FAIL_REGULAR_EXPRESSION "data race|Invalid |divergence|SKIPPED")
endif()
