target_sources(kalta_objects PRIVATE alarm.cpp baseline.cpp channel_scan.cpp channels
                   .cpp clock_changes.cpp events.cpp grid.cpp merge.cpp neighbors.cpp plan
                   .cpp recent_rows.cpp regimes.cpp repair.cpp scan.cpp second_look.cpp significance
                   .cpp views.cpp watch.cpp window_choice.cpp yardstick.cpp)
