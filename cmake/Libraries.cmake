# One object library a layer, joined into libsinew, libsinew_io, and an archive that lets tests reach inside.
function(sinew_add_layer layer)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.c src/${layer}/*.cpp)
    if(sources)
        add_library(sinew_${layer}_objects OBJECT ${sources})
        target_include_directories(sinew_${layer}_objects PRIVATE include src ${PROJECT_BINARY_DIR}/generated)
        target_link_libraries(sinew_${layer}_objects PRIVATE ${ARGN})
    endif()
endfunction()

sinew_add_layer(base)
sinew_add_layer(backend Jolt::Jolt)
sinew_add_layer(io jansson::jansson assimp::assimp)
set(core_layers about humanoid analysis solver world skeleton ragdoll walker scene player contact retarget)
foreach(layer IN LISTS core_layers)
    sinew_add_layer(${layer})
endforeach()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Jolt needs AVX2 as soon as it loads, so these layers ask for nothing more.
    foreach(layer solver skeleton contact retarget)
        if(TARGET sinew_${layer}_objects)
            target_compile_options(sinew_${layer}_objects PRIVATE -mavx2)
        endif()
    endforeach()
endif()
# Pairing up the scalars of a three-vector makes wide loads wait on narrow stores, which costs more than it saves.
foreach(layer humanoid contact retarget)
    target_compile_options(sinew_${layer}_objects PRIVATE -fno-tree-slp-vectorize)
endforeach()

foreach(layer base backend ${core_layers})
    list(APPEND core_objects $<$<TARGET_EXISTS:sinew_${layer}_objects>:$<TARGET_OBJECTS:sinew_${layer}_objects>>)
endforeach()
set(io_objects $<$<TARGET_EXISTS:sinew_io_objects>:$<TARGET_OBJECTS:sinew_io_objects>>)

add_library(sinew SHARED ${core_objects})
target_link_libraries(sinew PRIVATE Jolt::Jolt Threads::Threads m)
# Base exports nothing, so the readers carry their own copy and use the rest through its public API.
add_library(sinew_io SHARED $<TARGET_OBJECTS:sinew_base_objects> ${io_objects})
target_link_libraries(sinew_io PUBLIC sinew PRIVATE jansson::jansson assimp::assimp m)
foreach(library sinew sinew_io)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:include>)
    set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    target_link_options(${library} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                                           LINKER:--no-undefined)
endforeach()

add_library(sinew_internal STATIC EXCLUDE_FROM_ALL ${core_objects} ${io_objects})
target_include_directories(sinew_internal PUBLIC include src)
target_link_libraries(sinew_internal PUBLIC jansson::jansson Threads::Threads m
                                     PRIVATE Jolt::Jolt assimp::assimp)
set_target_properties(sinew_internal PROPERTIES LINKER_LANGUAGE CXX)

# Scenes use the public API alone. Whoever links them picks the shared libraries or the archive.
file(GLOB scene_sources CONFIGURE_DEPENDS scenes/*.c)
if(scene_sources)
    add_library(sinew_scenes STATIC ${scene_sources})
    target_include_directories(sinew_scenes PUBLIC include ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_BINARY_DIR}/generated)
    target_link_libraries(sinew_scenes PRIVATE jansson::jansson)
    sinew_embed(sinew_scenes floor_scene scenes/floor.json)
    sinew_embed(sinew_scenes playground_scene scenes/playground.json)
else()
    add_library(sinew_scenes INTERFACE)
endif()

add_library(sinew::sinew ALIAS sinew)
add_library(sinew::io ALIAS sinew_io)
