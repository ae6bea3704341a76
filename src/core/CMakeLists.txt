# The CMake package of KissFFT offers only its float32 library. Its header alone gives float64.
kalta_find_header(kissfft/kissfft.hh libkissfft-dev)

kalta_add_layer(core)
