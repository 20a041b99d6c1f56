# Each bench/NAME.c is one program, bench_NAME. frame/ is what they share, and peers/ what they are compared with.
set(SINEW_PEERS_PREFIX "" CACHE PATH "Where MuJoCo and Assimp are installed")
set(SINEW_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH "Real takes, rigs and recordings")

file(GLOB frame_sources CONFIGURE_DEPENDS frame/*.c)
add_library(bench_frame STATIC EXCLUDE_FROM_ALL ${frame_sources})
target_include_directories(bench_frame PUBLIC . ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_frame PUBLIC sinew_demos sinew_internal)
target_compile_definitions(bench_frame PUBLIC SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           SINEW_BINARY_DIR="${PROJECT_BINARY_DIR}" SINEW_TEST_DATA="${SINEW_TEST_DATA}")

add_library(bench_jolt_peer STATIC EXCLUDE_FROM_ALL peers/jolt.cpp peers/jolt_host.cpp)
target_link_libraries(bench_jolt_peer PUBLIC bench_frame PRIVATE Jolt::Jolt)

add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(bench_${name} PRIVATE bench_jolt_peer)
    add_dependencies(bench_${name} sinew_cli)
    add_dependencies(benchmarks bench_${name})
endforeach()

target_sources(bench_retarget PRIVATE peers/threejs.c)

find_path(mujoco_headers mujoco/mujoco.h HINTS ${SINEW_PEERS_PREFIX}/include NO_CACHE)
find_library(mujoco_library mujoco HINTS ${SINEW_PEERS_PREFIX}/lib NO_CACHE)
if(mujoco_headers AND mujoco_library)
    target_sources(bench_humanoids PRIVATE peers/mujoco.c)
    target_include_directories(bench_humanoids SYSTEM PRIVATE ${mujoco_headers})
    target_link_libraries(bench_humanoids PRIVATE ${mujoco_library})
    # It needs the C++ runtime of its own environment, which is newer than the linker may know.
    target_link_options(bench_humanoids PRIVATE LINKER:--allow-shlib-undefined)
    target_compile_definitions(bench_humanoids PRIVATE SINEW_HAS_MUJOCO)
endif()

find_path(assimp_headers assimp/cimport.h HINTS ${SINEW_PEERS_PREFIX}/include NO_CACHE)
find_library(assimp_library assimp HINTS ${SINEW_PEERS_PREFIX}/lib NO_CACHE)
if(assimp_headers AND assimp_library)
    target_sources(bench_fbx PRIVATE peers/assimp.c)
    target_include_directories(bench_fbx SYSTEM PRIVATE ${assimp_headers})
    target_link_libraries(bench_fbx PRIVATE ${assimp_library})
    target_link_options(bench_fbx PRIVATE LINKER:--allow-shlib-undefined)
    target_compile_definitions(bench_fbx PRIVATE SINEW_HAS_ASSIMP)
endif()
