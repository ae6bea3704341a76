kalta_add_layer(distances USES backend)
