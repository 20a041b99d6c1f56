# One object library a layer, joined into libsinew, libsinew_io, and an archive that lets tests reach inside.
function(sinew_add_layer layer)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.c src/${layer}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/src/platform/.*_program.c$")
    if(NOT SINEW_BUILD_PHYSICS)
        list(FILTER sources EXCLUDE REGEX "/src/io/(scene|tracker)/")
    endif()
    add_library(sinew_${layer}_objects OBJECT ${sources})
    target_include_directories(sinew_${layer}_objects PRIVATE include src ${PROJECT_BINARY_DIR}/generated)
    target_compile_definitions(sinew_${layer}_objects PRIVATE SNW_BUILDING)
    target_link_libraries(sinew_${layer}_objects PRIVATE ${ARGN})
endfunction()

set(core_layers base about humanoid analysis contact retarget job)
set(io_dependencies jansson::jansson ZLIB::ZLIB)
sinew_add_layer(platform)
sinew_add_layer(io sinew_same_bits ${io_dependencies})
# The CLI has its own copy of this one, for the reports of plays.
sinew_add_layer(report sinew_same_bits jansson::jansson)
set(page src/report/page)
sinew_embed(sinew_report_objects report_style ${page}/style.css)
sinew_embed(sinew_report_objects report_script ${page}/data.js ${page}/shapes.js ${page}/skin.js ${page}/replay.js
            ${page}/charts.js ${page}/page.js)
if(SINEW_BUILD_PHYSICS)
    list(APPEND core_layers solver world skeleton joint host ragdoll walker scene player save)
    set(core_dependencies Jolt::Jolt)
    sinew_add_layer(backend Jolt::Jolt)
    set(core_objects $<TARGET_OBJECTS:sinew_backend_objects>)
    # Most of a file's time goes on Jolt's headers, so builds that are made only once compile the backend as one file.
    # Its files must therefore not reuse each other's private names.
    if(SINEW_SOURCES OR SINEW_SANITIZE)
        set_target_properties(sinew_backend_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    endif()
endif()
foreach(layer IN LISTS core_layers)
    sinew_add_layer(${layer} sinew_same_bits)
    list(APPEND core_objects $<TARGET_OBJECTS:sinew_${layer}_objects>)
endforeach()
set(platform_objects $<TARGET_OBJECTS:sinew_platform_objects>)
set(io_objects $<TARGET_OBJECTS:sinew_io_objects> $<TARGET_OBJECTS:sinew_report_objects>)

# The other layers run on any processor, so that they can say what it lacks.
foreach(layer solver skeleton contact retarget)
    if(TARGET sinew_${layer}_objects)
        target_compile_options(sinew_${layer}_objects PRIVATE ${SINEW_VECTOR_OPTIONS})
    endif()
endforeach()
if(SINEW_BUILD_PHYSICS)
    set_source_files_properties(src/player/estimate/network.c PROPERTIES COMPILE_OPTIONS "${SINEW_VECTOR_OPTIONS}")
    sinew_embed(sinew_player_objects estimator_weights src/player/estimate/weights.bin)
endif()
# Pairing up the scalars of a three-vector makes wide loads wait on narrow stores, which costs more than it saves.
foreach(layer humanoid contact retarget)
    target_compile_options(sinew_${layer}_objects PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-tree-slp-vectorize>)
endforeach()

if(EMSCRIPTEN)
    # A page must download it, so all but the solvers and their inner loops are made as small as can be.
    file(GLOB_RECURSE small_sources src/*.c)
    set(names "infer.*|mannequin|survey|t_pose|volumes|calibrate|rig|stored.*|create|spec|humanoid|body_creation|shape.*"
              "pole_routine|repair|audit|script|.*props|hull|mesh|seam|extract_(seats|carries)|joint_match|pair|laps|gate.*"
              "plan_(seats|sides|ways_out|holds|links|hands)|prop_clearance|skin_(envelopes|probes|soles)")
    list(JOIN names | names)
    list(FILTER small_sources INCLUDE REGEX "/(${names})\\.c$|/src/(world|player|ragdoll)/")
    list(FILTER small_sources EXCLUDE REGEX "/network\\.c$")
    set_source_files_properties(${small_sources} PROPERTIES COMPILE_OPTIONS "-Oz;-fno-inline")
    foreach(layer io analysis job joint host scene save walker)
        if(TARGET sinew_${layer}_objects)
            target_compile_options(sinew_${layer}_objects PRIVATE -Oz -fno-inline)
        endif()
    endforeach()
    add_library(sinew STATIC ${core_objects} ${platform_objects})
    add_library(sinew_io STATIC ${io_objects})
    target_link_options(sinew INTERFACE -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB)
else()
    add_library(sinew SHARED ${core_objects} ${platform_objects})
    # Base and platform export nothing, so the readers carry their own copy and use the rest through its public API.
    add_library(sinew_io SHARED $<TARGET_OBJECTS:sinew_base_objects> ${platform_objects} ${io_objects})
endif()
target_link_libraries(sinew PRIVATE ${core_dependencies} PUBLIC ${SINEW_LIBM}) # sinew/math.h is inline code
target_link_libraries(sinew_io PUBLIC sinew PRIVATE ${io_dependencies})
foreach(library sinew sinew_io)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:include>)
    if(WIN32)
        set_target_properties(${library} PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
    elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
        # Zig's libraries leave Jolt's destructors registered when they are unloaded, which would crash the host's exit.
        target_link_options(${library} PRIVATE LINKER:-z,nodelete)
        target_link_options(${library} PRIVATE LINKER:--version-script,${PROJECT_SOURCE_DIR}/cmake/exports.map
                                               LINKER:--no-undefined)
    endif()
endforeach()

add_library(sinew_internal STATIC EXCLUDE_FROM_ALL ${core_objects} ${platform_objects} ${io_objects})
target_include_directories(sinew_internal PUBLIC include src)
target_link_libraries(sinew_internal PUBLIC sinew_same_bits ${io_dependencies} ${SINEW_LIBM} PRIVATE ${core_dependencies})

# The one internal layer that the programs may use.
add_library(sinew_platform STATIC ${platform_objects} src/platform/posix_program.c src/platform/windows_program.c)
target_include_directories(sinew_platform PUBLIC src)
target_link_libraries(sinew_platform INTERFACE sinew_same_bits)

if(SINEW_BUILD_PHYSICS)
    # Scenes use the public API alone. Whoever links them picks the shared libraries or the archive.
    file(GLOB scene_sources CONFIGURE_DEPENDS demos/*.c)
    add_library(sinew_demos STATIC ${scene_sources})
    target_include_directories(sinew_demos PUBLIC include ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_BINARY_DIR}/generated)
    target_link_libraries(sinew_demos PRIVATE sinew_platform jansson::jansson)
    sinew_embed(sinew_demos floor_scene demos/floor.json)
    sinew_embed(sinew_demos playground_scene demos/playground.json)
else()
    add_library(sinew_demos INTERFACE)
endif()

if(NOT SINEW_BUILD_PHYSICS)
    set_target_properties(sinew PROPERTIES SINEW_MOTION_ONLY ON EXPORT_PROPERTIES SINEW_MOTION_ONLY)
endif()

add_library(sinew::sinew ALIAS sinew)
add_library(sinew::io ALIAS sinew_io)
