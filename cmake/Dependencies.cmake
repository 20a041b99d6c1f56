find_package(Threads REQUIRED)
find_package(Jolt REQUIRED)
find_package(assimp REQUIRED)

# The packaged Jolt is a Distribution build, yet it exports defines that follow the consumer's build
# type. With those left in, class layouts differ from the library's.
get_target_property(jolt_defines Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
list(FILTER jolt_defines EXCLUDE REGEX "[$<>]")
set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${jolt_defines};JPH_NO_DEBUG")

# Not every packaging of jansson has a working CMake config.
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
add_library(jansson::jansson UNKNOWN IMPORTED)
set_target_properties(jansson::jansson PROPERTIES IMPORTED_LOCATION ${JANSSON_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${JANSSON_INCLUDE_DIR})
# A packaged Assimp may need a newer libstdc++ than the compiler has. At run time it finds the one beside it.
target_link_options(assimp::assimp INTERFACE LINKER:--allow-shlib-undefined)
