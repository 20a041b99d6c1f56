# sinew_embed(TARGET SYMBOL FILE...) joins the files into `static const unsigned char SYMBOL[]`, with a zero
# at its end, in the header "SYMBOL.h". This file is also the script that writes that header.
if(CMAKE_SCRIPT_MODE_FILE)
    string(REPLACE "|" ";" files "${FILES}")
    foreach(file IN LISTS files)
        file(READ "${file}" hex HEX)
        string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
        string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," hex "${hex}")
        string(APPEND bytes "${hex}\n")
    endforeach()
    file(WRITE "${HEADER}" "static const unsigned char ${SYMBOL}[] = {\n${bytes}0};\n")
    return()
endif()

function(sinew_embed target symbol)
    set(header ${PROJECT_BINARY_DIR}/generated/${symbol}.h)
    foreach(file IN LISTS ARGN)
        get_filename_component(file ${file} ABSOLUTE)
        list(APPEND files ${file})
    endforeach()
    string(REPLACE ";" "|" joined "${files}")
    add_custom_command(OUTPUT ${header} DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DHEADER=${header} -DFILES=${joined}
                               -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    target_sources(${target} PRIVATE ${header})
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
