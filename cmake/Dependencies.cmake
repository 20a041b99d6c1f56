# The dependencies as the machine or the conda environment has them. Packages use packaging/dependencies instead.
find_package(ZLIB REQUIRED)

if(SINEW_BUILD_PHYSICS)
    find_package(Jolt REQUIRED)
    # The packaged Jolt is a Distribution build, yet it exports defines that follow the consumer's build
    # type. With those left in, class layouts differ from the library's.
    get_target_property(jolt_defines Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    list(FILTER jolt_defines EXCLUDE REGEX "[$<>]")
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${jolt_defines};JPH_NO_DEBUG")
endif()

# Not every packaging of jansson has a working CMake config.
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
add_library(jansson::jansson UNKNOWN IMPORTED)
set_target_properties(jansson::jansson PROPERTIES IMPORTED_LOCATION ${JANSSON_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${JANSSON_INCLUDE_DIR})

if(SINEW_BUILD_TESTS)
    find_package(cmocka REQUIRED)
endif()

if(SINEW_BUILD_SANDBOX)
    find_package(glfw3 3.4 REQUIRED)
    find_package(PNG REQUIRED)
    find_package(JPEG REQUIRED)
    find_path(EPOXY_INCLUDE_DIR epoxy/gl.h REQUIRED)
    find_library(EPOXY_LIBRARY epoxy REQUIRED)
    add_library(epoxy::epoxy UNKNOWN IMPORTED)
    set_target_properties(epoxy::epoxy PROPERTIES IMPORTED_LOCATION ${EPOXY_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${EPOXY_INCLUDE_DIR})
    # Only OpenXR's headers are needed to build: its loader is opened at run time.
    find_path(OPENXR_INCLUDE_DIR openxr/openxr.h)
    find_path(XLIB_INCLUDE_DIR X11/Xlib.h)
    if(OPENXR_INCLUDE_DIR AND (WIN32 OR XLIB_INCLUDE_DIR))
        add_library(OpenXR::headers INTERFACE IMPORTED)
        target_include_directories(OpenXR::headers INTERFACE ${OPENXR_INCLUDE_DIR}
                                                             $<$<BOOL:${XLIB_INCLUDE_DIR}>:${XLIB_INCLUDE_DIR}>)
    endif()
endif()
