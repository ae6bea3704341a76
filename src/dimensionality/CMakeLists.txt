kalta_add_layer(dimensionality USES regression)
