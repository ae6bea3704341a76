kalta_embed(prelude_probe_source prelude_probe.h)
kalta_add_test(kernels kernels_test.cpp)
kalta_add_race_test(kernels P*/opencl0)
