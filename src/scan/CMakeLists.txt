kalta_add_layer(scan USES detect regimes repeats table)
