target_sources(kalta_objects PRIVATE catalog.cpp extract.cpp mexican_hat.cpp plan.cpp single.cpp)
