target_sources(kalta_objects PRIVATE
  anomalies.cpp
  channels.cpp
  clock.cpp
  forecast.cpp
  nearest.cpp
  notes.cpp
  patterns.cpp
  peer_groups.cpp
  scan.cpp
  tracks.cpp
  verdict.cpp
  window_choice.cpp)
