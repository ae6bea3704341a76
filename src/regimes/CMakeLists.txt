kalta_add_layer(regimes USES mining)
