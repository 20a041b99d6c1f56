cmake_minimum_required(VERSION 3.25)
project(sinew VERSION 1.0.0 DESCRIPTION "A human body in a physical world, with true contacts" LANGUAGES C CXX)

option(SINEW_BUILD_TESTS "Build the tests (needs cmocka)" ON)
option(SINEW_BUILD_BENCH "Build the benchmarks" OFF)
option(SINEW_WARNINGS_AS_ERRORS "Fail the build on any compiler warning" OFF)
set(SINEW_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(apps/cli)
if(SINEW_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
