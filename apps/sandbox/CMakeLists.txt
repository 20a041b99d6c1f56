find_package(glfw3 3.4 REQUIRED)
find_package(ZLIB REQUIRED)
find_path(EPOXY_INCLUDE_DIR epoxy/gl.h REQUIRED)
find_library(EPOXY_LIBRARY epoxy REQUIRED)
# Only OpenXR's headers are needed to build: its loader is opened at run time.
find_path(OPENXR_INCLUDE_DIR openxr/openxr.h)
find_path(XLIB_INCLUDE_DIR X11/Xlib.h)

file(GLOB sources CONFIGURE_DEPENDS *.c)
if(OPENXR_INCLUDE_DIR AND XLIB_INCLUDE_DIR)
    list(FILTER sources EXCLUDE REGEX "/headset_absent.c$")
    set(headset_includes ${OPENXR_INCLUDE_DIR} ${XLIB_INCLUDE_DIR})
else()
    list(FILTER sources EXCLUDE REGEX "/openxr_[a-z]*.c$")
endif()
add_executable(sinew_sandbox ${sources} ../cli/flags.c ../cli/messages.c ../cli/load.c ../cli/play_source.c
                             ../cli/processor.c)
target_include_directories(sinew_sandbox PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(sinew_sandbox SYSTEM PRIVATE ${EPOXY_INCLUDE_DIR} ${headset_includes})
target_link_libraries(sinew_sandbox PRIVATE sinew_scenes sinew_io sinew jansson::jansson glfw ${EPOXY_LIBRARY}
                                            ZLIB::ZLIB ${CMAKE_DL_LIBS} m)
set_target_properties(sinew_sandbox PROPERTIES OUTPUT_NAME sinew-sandbox RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
sinew_embed(sinew_sandbox vertex_shader shaders/all.vert)
sinew_embed(sinew_sandbox fragment_shader shaders/all.frag)
