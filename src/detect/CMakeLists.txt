kalta_add_layer(detect USES mining)
