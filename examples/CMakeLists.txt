# Builds inside Sinew's tree, or alone against an installed Sinew.
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET sinew)
    project(sinew_examples C)
    find_package(sinew REQUIRED)
endif()

file(GLOB sources *.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE sinew::sinew sinew::io)
endforeach()
