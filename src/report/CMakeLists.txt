kalta_embed(report_page page/page.html)
# The page is text in a file of its own, so that an edit of it compiles little.
set_source_files_properties(page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
kalta_add_layer(report USES scan)
target_link_libraries(kalta_report PUBLIC nlohmann_json::nlohmann_json)
