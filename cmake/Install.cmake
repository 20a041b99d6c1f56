# What `make install` and the CPack archive hold. Every path in them is relative, so they can be moved.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Libraries, below the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(SINEW_BUILD_PHYSICS)
    set(programs sinew_cli)
endif()
if(SINEW_BUILD_SANDBOX)
    list(APPEND programs sinew_sandbox)
endif()
add_custom_target(sinew_programs DEPENDS sinew sinew_io ${programs})
set(bundle ${CMAKE_INSTALL_LIBDIR}/sinew)
file(RELATIVE_PATH to_libraries /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
set_property(TARGET ${programs} PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries};$ORIGIN/${to_libraries}/sinew")
set_target_properties(sinew sinew_io PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/sinew")
set_target_properties(sinew_io PROPERTIES EXPORT_NAME io)

if(SINEW_BUNDLE_FROM)
    install(CODE "if(POLICY CMP0207)\n cmake_policy(SET CMP0207 NEW)\n endif()")
    set(with_needs RUNTIME_DEPENDENCY_SET needed)
endif()
install(TARGETS sinew sinew_io EXPORT sinew_targets ${with_needs})
if(programs)
    install(TARGETS ${programs} ${with_needs})
endif()
if(EMSCRIPTEN)
    # Static libraries cannot hold their dependencies.
    install(TARGETS $CACHE{SINEW_SHIPPED_DEPENDENCIES} EXPORT sinew_targets)
    install(FILES ${PROJECT_BINARY_DIR}/sinew.wasm TYPE BIN OPTIONAL)
endif()
install(DIRECTORY include/sinew TYPE INCLUDE)
install(FILES api/sinew.json DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew)
install(FILES LICENSE README.md TYPE DOC OPTIONAL)
if(MINGW AND ZIG)
    install(FILES ${SINEW_SOURCES}/zig/lib/zig/libc/mingw/COPYING DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences/mingw-w64)
endif()
install(DIRECTORY docs examples TYPE DOC OPTIONAL)
install(FILES README.md TYPE DOC OPTIONAL)
if(programs AND UNIX AND NOT EMSCRIPTEN)
    install(FILES packaging/sinew.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME sinew)
    install(FILES packaging/sinew.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME sinew-sandbox)
    install(FILES packaging/sinew.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _sinew)
endif()

# The manual is the programs' own help, so the two cannot differ. That takes a program that runs here.
if(programs AND UNIX AND CMAKE_SYSTEM_NAME STREQUAL CMAKE_HOST_SYSTEM_NAME AND
   CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    set(manual ${PROJECT_BINARY_DIR}/sinew.1)
    install(CODE "execute_process(COMMAND sh \"${PROJECT_SOURCE_DIR}/packaging/write-manual\" \"${PROJECT_BINARY_DIR}\"
                                  OUTPUT_FILE \"${manual}\" COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(SINEW_BUNDLE_FROM)
    # Graphics drivers and the display's libraries must be the machine's own.
    file(REAL_PATH ${SINEW_BUNDLE_FROM} real_environment)
    string(REGEX REPLACE "([][+.*()^$?])" "[\\1]" inside "${SINEW_BUNDLE_FROM}|${real_environment}")
    install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${bundle} DIRECTORIES ${SINEW_BUNDLE_FROM}/lib
            PRE_EXCLUDE_REGEXES "^lib(c|m|dl|rt|pthread|[a-z]*san)[.]so" "^ld-" "^lib(GL|EGL|OpenGL|X|xcb|wayland)"
            POST_INCLUDE_REGEXES "^(${inside})/" POST_EXCLUDE_REGEXES ".*")
    install(CODE "set(environment \"${real_environment}\")
                  set(bundle \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${bundle}\")
                  include(\"${PROJECT_SOURCE_DIR}/packaging/Licences.cmake\")")
    # A C++ program has to find the bundled C++ library, which may be newer than its compiler's.
    target_link_options(sinew INTERFACE "$<INSTALL_INTERFACE:LINKER:--allow-shlib-undefined>"
                                        "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${bundle}>")
    set(bundle_flags "-Wl,-rpath,\${libdir} -Wl,-rpath,\${libdir}/sinew -Wl,--allow-shlib-undefined")
endif()

set(config ${CMAKE_INSTALL_LIBDIR}/cmake/sinew)
install(EXPORT sinew_targets NAMESPACE sinew:: FILE sinewConfig.cmake DESTINATION ${config})
write_basic_package_version_file(sinewConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sinewConfigVersion.cmake DESTINATION ${config})

file(RELATIVE_PATH to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
foreach(package sinew sinew-io)
    configure_file(packaging/${package}.pc.in ${package}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
string(TOLOWER sinew-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
include(CPack)
