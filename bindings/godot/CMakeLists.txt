# The GDExtension, with the library linked in, so that the add-on has one file a platform. SINEW_GODOT_INTERFACE is the
# folder in which `godot --dump-gdextension-interface` was run.
find_program(SINEW_PYTHON python3 REQUIRED)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS addons/*.gd)
add_custom_command(OUTPUT raw.c
    COMMAND ${SINEW_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate_godot.py ${PROJECT_SOURCE_DIR}/api/sinew.json
            ${CMAKE_CURRENT_SOURCE_DIR}/addons raw.c
    DEPENDS generate_godot.py ${PROJECT_SOURCE_DIR}/api/sinew.json ${scripts})
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/raw.c PROPERTIES COMPILE_OPTIONS -Wno-missing-braces)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(sinew_godot MODULE EXCLUDE_FROM_ALL ${sources} raw.c ${core_objects} ${platform_objects})
target_include_directories(sinew_godot PRIVATE src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(sinew_godot SYSTEM PRIVATE ${SINEW_GODOT_INTERFACE})
target_compile_options(sinew_godot PRIVATE -Wno-missing-field-initializers)
target_link_libraries(sinew_godot PRIVATE ${core_dependencies} ${SINEW_LIBM})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # Godot unloads it, and cmake/Libraries.cmake says why that must not happen.
    target_link_options(sinew_godot PRIVATE LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                            LINKER:--no-undefined LINKER:-z,nodelete)
endif()
