kalta_add_layer(statistics USES features)
