file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sinew_cli ${sources})
target_include_directories(sinew_cli PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(sinew_cli PRIVATE sinew_scenes sinew_io sinew sinew_platform jansson::jansson)
set_target_properties(sinew_cli PROPERTIES OUTPUT_NAME sinew RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
sinew_embed(sinew_cli report_style report_page/style.css)
sinew_embed(sinew_cli report_script report_page/data.js report_page/shapes.js report_page/replay.js
            report_page/charts.js report_page/page.js)
