# Each tests/AREA/test_NAME.c is one cmocka program, AREA_NAME. The other C files of AREA are its helpers.
set(SINEW_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH "Real takes, rigs and recordings")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC sinew_demos sinew_internal sinew_platform cmocka::cmocka)
target_compile_definitions(test_support PUBLIC SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           SINEW_BINARY_DIR="${PROJECT_BINARY_DIR}" SINEW_TEST_DATA="${SINEW_TEST_DATA}"
                           SINEW_CLI_NAME="sinew${CMAKE_EXECUTABLE_SUFFIX}")
if(SINEW_BUILD_PHYSICS)
    add_dependencies(test_support sinew_cli)
endif()
# Optimising the whole of each program would take longer than running it.
add_link_options($<$<BOOL:${EMSCRIPTEN}>:-O1>)
target_link_options(test_support INTERFACE $<$<BOOL:${EMSCRIPTEN}>:-sSTACK_SIZE=8MB>)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
if(NOT SINEW_BUILD_PHYSICS)
    # Those that need neither a world nor the CLI.
    list(FILTER test_sources INCLUDE REGEX "^(base|platform|humanoid)/|^motion/test_(solve|props|bodies|touches)")
endif()
foreach(source IN LISTS test_sources)
    get_filename_component(area ${source} DIRECTORY)
    if(NOT TARGET ${area}_helpers)
        file(GLOB helpers CONFIGURE_DEPENDS ${area}/*.c)
        list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
        if(helpers)
            add_library(${area}_helpers STATIC ${helpers})
            target_link_libraries(${area}_helpers PUBLIC test_support)
        else()
            add_library(${area}_helpers ALIAS test_support)
        endif()
    endif()
    string(REGEX REPLACE "/test_(.*)\\.c$" "_\\1" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${area}_helpers)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS portable)
endforeach()

# It prints what every platform's package must agree on.
add_executable(hash_results package/hash_results.c)
target_link_libraries(hash_results PRIVATE sinew_demos sinew::io sinew::sinew sinew_platform)
target_compile_definitions(hash_results PRIVATE HAS_PHYSICS=$<BOOL:${SINEW_BUILD_PHYSICS}>)

if(NOT SINEW_BUILD_PHYSICS)
    return()
endif()
target_sources(host_jolt PRIVATE ${PROJECT_SOURCE_DIR}/bench/peers/jolt_host.cpp)
target_include_directories(host_jolt PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(host_jolt PRIVATE Jolt::Jolt)
target_compile_options(solver_dense PRIVATE ${SINEW_VECTOR_OPTIONS})

# Programs of earlier releases, on the shared libraries.
file(GLOB old_programs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/compat compat/program_*.c)
foreach(source IN LISTS old_programs)
    get_filename_component(name ${source} NAME_WE)
    add_executable(compat_${name} compat/${source})
    target_link_libraries(compat_${name} PRIVATE sinew::sinew sinew::io)
    add_test(NAME compat_${name} COMMAND compat_${name})
endforeach()

find_program(PYTHON python3)
if(PYTHON AND NOT CMAKE_CROSSCOMPILING AND NOT WIN32 AND NOT SINEW_SANITIZE)
    set(kinds commands json)
    if(TARGET sinew_sandbox)
        list(APPEND kinds sandbox)
    endif()
    foreach(kind IN LISTS kinds)
        add_test(NAME docs_${kind} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/run_examples.py
                                           ${PROJECT_BINARY_DIR} ${kind})
        set_tests_properties(docs_${kind} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
    file(GLOB examples ${PROJECT_SOURCE_DIR}/examples/*.c)
    # It needs files, so run_examples.py runs it.
    list(FILTER examples EXCLUDE REGEX "copy_motion")
    foreach(source IN LISTS examples)
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME docs_example_${name} COMMAND example_${name})
    endforeach()
endif()
if(TARGET sinew_sandbox AND PYTHON AND NOT WIN32)
    # They play in real time, so under a sanitizer only those that reach most code run.
    set(plays walks_lifts_and_throws pauses_and_scrubs_a_replay falls_back_to_the_window_and_draws)
    if(NOT SINEW_SANITIZE)
        list(APPEND plays mantles_a_ledge pulls_up_and_crawls climbs_the_wall)
    endif()
    foreach(play IN LISTS plays)
        add_test(NAME sandbox_${play} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/sandbox/desk.py
                                              ${PROJECT_BINARY_DIR} ${play})
        set_tests_properties(sandbox_${play} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
    endforeach()
endif()
if(TARGET sinew_sandbox AND TARGET OpenXR::headers AND PYTHON)
    add_library(scripted_runtime MODULE openxr/runtime.c openxr/inert_calls.c)
    target_link_libraries(scripted_runtime PRIVATE OpenXR::headers epoxy::epoxy)
    # The loader lets go of a runtime between instances, and the script has to go on.
    target_link_options(scripted_runtime PRIVATE $<$<NOT:$<BOOL:${WIN32}>>:LINKER:-z,nodelete>)
    add_test(NAME sandbox_openxr COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/sandbox/scripted.py
                                         $<TARGET_FILE:sinew_sandbox> $<TARGET_FILE:scripted_runtime>)
    set_tests_properties(sandbox_openxr PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME platform_imports COMMAND ${PROJECT_SOURCE_DIR}/tools/check-imports $<TARGET_FILE:sinew>
                                           $<TARGET_FILE:sinew_io> $<TARGET_FILE:sinew_cli>)
endif()
