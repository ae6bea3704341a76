kalta_add_layer(normalization USES backend)
