# The dependencies as static libraries, from the source trees under SINEW_SOURCES. Their symbols stay hidden.
# Most are listed here rather than built by their own CMake files, whose trials take longer than the compiling.
add_compile_options(-w)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
set(SINEW_SHIPPED_DEPENDENCIES "" CACHE INTERNAL "")
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)

# add_dependency(NAME ALIAS LICENCE_FILE HEADER_FOLDER SOURCE...). With no licence file it is not shipped.
function(add_dependency name alias licence headers)
    add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
    target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${headers}> $<BUILD_INTERFACE:${generated}>)
    add_library(${alias} ALIAS ${name})
    if(licence)
        install(FILES ${licence} DESTINATION share/doc/sinew/licences/${name})
        set(SINEW_SHIPPED_DEPENDENCIES $CACHE{SINEW_SHIPPED_DEPENDENCIES} ${name} CACHE INTERNAL "")
    endif()
endfunction()

if(SINEW_BUILD_PHYSICS)
    set(jolt ${SINEW_JOLT_SOURCE})
    if(NOT jolt)
        set(jolt ${SINEW_SOURCES}/jolt)
    endif()
    if(NOT EXISTS ${jolt}/Jolt/Jolt.h)
        message(FATAL_ERROR "${jolt} is no checkout of Jolt: it has no Jolt/Jolt.h")
    endif()
    file(STRINGS ${jolt}/Jolt/Core/Core.h version REGEX "^#define JPH_VERSION_(MAJOR|MINOR|PATCH) ")
    list(TRANSFORM version REPLACE ".* " "")
    list(JOIN version . version)
    if(version VERSION_LESS 5.4)
        message(FATAL_ERROR "${jolt} is Jolt ${version}, and Sinew needs 5.4 or later")
    endif()
    message(NOTICE "Jolt ${version}, from ${jolt}")
    file(GLOB_RECURSE sources ${jolt}/Jolt/*.cpp)
    add_dependency(jolt Jolt::Jolt ${jolt}/LICENSE ${jolt} ${sources})
    set_target_properties(jolt PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 48)
    target_compile_definitions(jolt PUBLIC JPH_CROSS_PLATFORM_DETERMINISTIC JPH_NO_DEBUG)
    # A page must download it.
    target_compile_definitions(jolt PUBLIC $<$<BOOL:${EMSCRIPTEN}>:JPH_NO_FORCE_INLINE>)
    target_compile_options(jolt PUBLIC $<$<AND:$<BOOL:${EMSCRIPTEN}>,$<COMPILE_LANGUAGE:CXX>>:-Oz>)
    # Not AVX2: Jolt runs code as it loads, before anything can check the processor and say what it lacks.
    if(SINEW_IS_X64 OR EMSCRIPTEN)
        target_compile_options(jolt PUBLIC -msse4.2)
    endif()
endif()

set(jansson ${SINEW_SOURCES}/jansson)
set(json_inline inline)
foreach(feature long_long localeconv atomic_builtins sync_builtins)
    set(json_have_${feature} 1)
endforeach()
configure_file(${jansson}/src/jansson_config.h.in ${generated}/jansson_config.h)
file(CONFIGURE OUTPUT ${generated}/jansson_private_config.h CONTENT "")
file(GLOB sources ${jansson}/src/*.c)
add_dependency(jansson jansson::jansson ${jansson}/LICENSE ${jansson}/src ${sources})
# Its qsort becomes Sinew's, so that tools/check-imports needs no exception.
target_compile_definitions(jansson PRIVATE qsort=stable_sort HAVE_STDINT_H HAVE_ATOMIC_BUILTINS
    "$<IF:$<BOOL:${WIN32}>,USE_WINDOWS_CRYPTOAPI,USE_URANDOM;HAVE_UNISTD_H;HAVE_FCNTL_H;HAVE_OPEN;HAVE_READ;HAVE_CLOSE>")

set(zlib ${SINEW_SOURCES}/zlib)
file(GLOB sources ${zlib}/*.c)
list(FILTER sources EXCLUDE REGEX "/gz[^/]*$")
add_dependency(zlib ZLIB::ZLIB ${zlib}/LICENSE ${zlib} ${sources})
if(EMSCRIPTEN)
    # FBX needs no gzip header, whose checksum has large tables.
    target_compile_definitions(zlib PRIVATE NO_GZIP)
endif()

if(SINEW_BUILD_TESTS)
    set(cmocka ${SINEW_SOURCES}/cmocka)
    add_dependency(cmocka cmocka::cmocka "" ${cmocka}/include ${cmocka}/src/cmocka.c)
    target_compile_definitions(cmocka PUBLIC CMOCKA_STATIC
                               PRIVATE HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_STRINGS_H HAVE_STRUCT_TIMESPEC HAVE_SNPRINTF
                                       HAVE_VSNPRINTF HAVE_GCC_THREAD_LOCAL_STORAGE)
endif()

if(SINEW_BUILD_SANDBOX)
    include(Sandbox.cmake)
endif()
