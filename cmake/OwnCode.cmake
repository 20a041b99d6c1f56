# What applies to the project's own code alone.
sinew_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Wundef -Wvla -Wfloat-conversion)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
# Vectors are passed only to inline functions, so their calling convention does not matter.
add_compile_options(-Wno-psabi)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Messages are cut to their buffer on purpose.
    add_compile_options(-Wno-format-truncation)
else()
    # As GCC does, let an initialiser leave the last fields zero.
    add_compile_options(-Wno-missing-field-initializers)
endif()
if(SINEW_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()

if(MSVC)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
    include_directories(src/platform/msvc)
elseif(NOT WIN32)
    add_compile_definitions(_POSIX_C_SOURCE=200809L)
endif()
if(NOT SINEW_SIMD)
    add_compile_definitions(SINEW_SCALAR)
elseif(SINEW_IS_X64)
    add_compile_definitions(SINEW_NEEDS_AVX2)
    set(SINEW_VECTOR_OPTIONS -mavx2)
endif()

# The C files of a target that links this get Sinew's own sin, exp, qsort and the like: see the header.
add_library(sinew_same_bits INTERFACE)
set(header ${PROJECT_SOURCE_DIR}/src/platform/same_bits.h)
target_compile_options(sinew_same_bits INTERFACE $<$<COMPILE_LANGUAGE:C>:$<IF:$<BOOL:${MSVC}>,/FI,-include>${header}>)
