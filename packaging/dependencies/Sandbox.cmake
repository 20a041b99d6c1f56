# What the Windows sandbox needs besides.
if(NOT WIN32)
    message(FATAL_ERROR "From SINEW_SOURCES the sandbox is built only for Windows: set SINEW_BUILD_SANDBOX=OFF")
endif()
# It needs pyparsing and jinja2.
find_program(GENERATOR_PYTHON NAMES python3 python HINTS ${SINEW_SOURCES}/python/bin REQUIRED)

set(glfw ${SINEW_SOURCES}/glfw)
file(GLOB sources ${glfw}/src/*.c)
list(FILTER sources EXCLUDE REGEX "/(cocoa|glx|linux|posix|wl|x11|xkb)_[^/]*$")
add_dependency(glfw glfw::glfw ${glfw}/LICENSE.md ${glfw}/include ${sources})
target_compile_definitions(glfw PRIVATE _GLFW_WIN32 UNICODE _UNICODE)
target_link_libraries(glfw PUBLIC gdi32)

set(epoxy ${SINEW_SOURCES}/epoxy)
set(sources ${generated}/epoxy/gl_generated_dispatch.c ${generated}/epoxy/wgl_generated_dispatch.c)
file(CONFIGURE OUTPUT ${generated}/epoxy/config.h CONTENT "#define ENABLE_EGL 0\n#define ENABLE_GLX 0\n")
add_custom_command(OUTPUT ${sources} VERBATIM
                   COMMAND ${GENERATOR_PYTHON} ${epoxy}/src/gen_dispatch.py --source --header --outputdir ${generated}/epoxy
                           ${epoxy}/registry/gl.xml ${epoxy}/registry/wgl.xml)
add_dependency(epoxy epoxy::epoxy ${epoxy}/COPYING ${epoxy}/include ${sources} ${epoxy}/src/dispatch_common.c
               ${epoxy}/src/dispatch_wgl.c)
target_include_directories(epoxy PRIVATE ${epoxy}/src ${generated}/epoxy)
target_compile_definitions(epoxy PUBLIC EPOXY_PUBLIC=extern)
target_compile_options(epoxy PRIVATE -O0 -fno-sanitize=undefined) # thousands of stubs, each run once
target_link_libraries(epoxy PUBLIC opengl32)

set(png ${SINEW_SOURCES}/png)
configure_file(${png}/scripts/pnglibconf.h.prebuilt ${generated}/pnglibconf.h COPYONLY)
file(GLOB sources ${png}/png*.c)
list(FILTER sources EXCLUDE REGEX "/pngtest.c$")
add_dependency(png PNG::PNG ${png}/LICENSE ${png} ${sources})
target_link_libraries(png PRIVATE zlib)

# The decoder alone.
set(jpeg ${SINEW_SOURCES}/jpeg)
block()
    set(JPEG_LIB_VERSION 62)
    set(BITS_IN_JSAMPLE 8)
    set(MEM_SRCDST_SUPPORTED ON)
    set(INLINE inline)
    set(SIZE_T ${CMAKE_SIZEOF_VOID_P})
    configure_file(${jpeg}/win/jconfig.h.in ${generated}/jconfig.h)
    configure_file(${jpeg}/jconfigint.h.in ${generated}/jconfigint.h)
    configure_file(${jpeg}/jversion.h.in ${generated}/jversion.h)
endblock()
file(GLOB sources ${jpeg}/j[dimq]*.c ${jpeg}/jcomapi.c ${jpeg}/jerror.c ${jpeg}/jutils.c ${jpeg}/jsimd_none.c)
list(FILTER sources EXCLUDE REGEX "/jd(arith|atadst|.*-tj|.*ext|.*565)[.]c$")
add_dependency(jpeg JPEG::JPEG "${jpeg}/LICENSE.md;${jpeg}/README.ijg" ${jpeg} ${sources})

# Windows has no OpenXR loader: each program brings its own.
set(openxr ${SINEW_SOURCES}/openxr)
set(jsoncpp ${SINEW_SOURCES}/jsoncpp)
function(generate_openxr script folder)
    foreach(file IN LISTS ARGN)
        add_custom_command(OUTPUT ${folder}/${file} VERBATIM
                           COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${openxr}/specification/scripts:${openxr}/src/scripts
                                   ${GENERATOR_PYTHON} -B ${openxr}/${script} -quiet -o ${folder}
                                   -registry ${openxr}/specification/registry/xr.xml ${file})
        list(APPEND sources ${folder}/${file})
    endforeach()
    set(sources ${sources} PARENT_SCOPE)
endfunction()
file(GLOB sources ${openxr}/src/loader/*.cpp ${openxr}/src/common/object_info.cpp ${openxr}/src/common/filesystem_utils.cpp
     ${jsoncpp}/src/lib_json/*.cpp)
configure_file(${openxr}/include/openxr/openxr_platform_defines.h ${generated}/openxr/openxr_platform_defines.h COPYONLY)
generate_openxr(specification/scripts/genxr.py ${generated}/openxr openxr.h openxr_platform.h openxr_reflection.h
                openxr_loader_negotiation.h)
generate_openxr(src/scripts/src_genxr.py ${generated} xr_generated_loader.hpp xr_generated_loader.cpp
                xr_generated_dispatch_table_core.h xr_generated_dispatch_table_core.c)
add_library(openxr_loader SHARED ${sources} ${openxr}/src/loader/openxr-loader.def)
target_include_directories(openxr_loader PRIVATE ${generated} ${openxr}/src/loader ${openxr}/src/common ${jsoncpp}/include)
target_compile_definitions(openxr_loader PRIVATE XR_OS_WINDOWS XR_USE_PLATFORM_WIN32 NOMINMAX WIN32_LEAN_AND_MEAN)
set_target_properties(openxr_loader PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ON
                                               UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS openxr_loader RUNTIME DESTINATION bin ARCHIVE EXCLUDE_FROM_ALL)
install(FILES ${openxr}/LICENSE DESTINATION share/doc/sinew/licences/openxr)
install(FILES ${jsoncpp}/LICENSE DESTINATION share/doc/sinew/licences/jsoncpp)
add_library(openxr_headers INTERFACE)
target_include_directories(openxr_headers SYSTEM INTERFACE ${generated})
add_dependencies(openxr_headers openxr_loader)
add_library(OpenXR::headers ALIAS openxr_headers)
