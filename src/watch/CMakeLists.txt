target_sources(kalta_objects PRIVATE
  archive.cpp
  attendance.cpp
  channel.cpp
  incidents.cpp
  pattern.cpp
  roster.cpp
  watch.cpp)
