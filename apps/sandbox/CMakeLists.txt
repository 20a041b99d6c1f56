file(GLOB sources CONFIGURE_DEPENDS *.c)
if(TARGET OpenXR::headers)
    list(FILTER sources EXCLUDE REGEX "/headset_absent.c$")
else()
    list(FILTER sources EXCLUDE REGEX "/openxr_[a-z]*.c$")
endif()
add_executable(sinew_sandbox ${sources} ../cli/flags.c ../cli/messages.c ../cli/load.c ../cli/play_source.c
                             ../cli/play_mounts.c ../cli/processor.c ../cli/outputs.c)
target_include_directories(sinew_sandbox PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sinew_sandbox PRIVATE sinew_demos sinew_io sinew sinew_platform jansson::jansson glfw epoxy::epoxy
                                            PNG::PNG JPEG::JPEG $<TARGET_NAME_IF_EXISTS:OpenXR::headers> ${CMAKE_DL_LIBS})
set_target_properties(sinew_sandbox PROPERTIES OUTPUT_NAME sinew-sandbox RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
sinew_embed(sinew_sandbox vertex_shader shaders/all.vert)
sinew_embed(sinew_sandbox fragment_shader shaders/all.frag)
