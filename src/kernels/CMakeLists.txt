kalta_add_layer(kernels)
