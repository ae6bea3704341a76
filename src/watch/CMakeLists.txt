target_sources(kalta_objects PRIVATE
  alarm.cpp
  baseline.cpp
  neighbors.cpp
  recent_rows.cpp
  views.cpp
  watch.cpp
  yardstick.cpp)
