# The toolchain of the Linux and Windows packages: zig's clang, which brings each target's C and C++ libraries along.
# ZIG is the program, and ZIG_TARGET a triple such as aarch64-linux-gnu.2.17.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG ZIG_TARGET ZIG_WRAPPERS)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${ZIG_TARGET})
set(CMAKE_SYSTEM_NAME Linux)
if(ZIG_TARGET MATCHES windows)
    set(CMAKE_SYSTEM_NAME Windows)
endif()

# CMake wants each tool as one word. Zig builds its libraries anew, for minutes, for each choice of -O and -s, so even
# CMake's trials get the final ones.
if(NOT ZIG_WRAPPERS)
    set(ZIG_WRAPPERS ${CMAKE_BINARY_DIR}/zig)
    foreach(command "cc -target ${ZIG_TARGET} -g0 -O2 -s" "c++ -target ${ZIG_TARGET} -g0 -O2 -s" ar ranlib rc)
        string(REGEX MATCH "^[^ ]+" tool ${command})
        file(CONFIGURE OUTPUT ${ZIG_WRAPPERS}/${tool} CONTENT "#!/bin/sh\nexec '${ZIG}' ${command} \"$@\"\n")
        file(CHMOD ${ZIG_WRAPPERS}/${tool} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    endforeach()
endif()
set(CMAKE_C_COMPILER ${ZIG_WRAPPERS}/cc)
set(CMAKE_CXX_COMPILER ${ZIG_WRAPPERS}/c++)
set(CMAKE_RC_COMPILER ${ZIG_WRAPPERS}/rc)
set(CMAKE_AR ${ZIG_WRAPPERS}/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${ZIG_WRAPPERS}/ranlib CACHE FILEPATH "")
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH ${ZIG_WRAPPERS})
