kalta_add_layer(repeats USES mining)
