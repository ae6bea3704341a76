kalta_add_layer(clustering USES distances regression)
