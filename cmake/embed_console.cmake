# A script: builds the app in APP into FOLDER, unless that has been done, and writes OUTPUT, a source that holds it.
# INPUTS lists the app's files. With none, the source holds nothing.
cmake_minimum_required(VERSION 4.4)

function(npm)
  execute_process(COMMAND npm ${ARGN} WORKING_DIRECTORY ${APP}
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "The console did not build (${status}). It needs Node.js 26 or later, with npm; "
                        "-DMILLRACE_CONSOLE=OFF leaves it out.\n${output}")
  endif()
endfunction()

set(digest "")
set(files "")
if(INPUTS)
  foreach(input IN LISTS INPUTS)
    file(SHA256 ${input} part)
    string(SHA256 digest "${digest}${input}${part}")
  endforeach()

  # Several build folders may share FOLDER.
  file(LOCK ${FOLDER} DIRECTORY)
  if(NOT EXISTS ${FOLDER}/app/.${digest})
    if(${APP}/package-lock.json IS_NEWER_THAN ${APP}/node_modules/.package-lock.json)
      npm(ci --include=dev --no-audit --no-fund)
    endif()
    npm(run build -- --outDir ${FOLDER}/app)
    file(TOUCH ${FOLDER}/app/.${digest})
  endif()
  file(GLOB_RECURSE files RELATIVE ${FOLDER}/app ${FOLDER}/app/*)
  list(FILTER files EXCLUDE REGEX "^\\.")
endif()

# The assembler takes the bytes in as they are, which costs the compiler nothing.
set(data "")
set(entries "")
foreach(name IN LISTS files)
  string(MAKE_C_IDENTIFIER "millrace_console_${name}" symbol)
  file(SIZE ${FOLDER}/app/${name} size)
  string(APPEND data "asm(R\"(.pushsection .rodata; ${symbol}: .incbin \"${FOLDER}/app/${name}\"; .popsection)\");\n"
                     "extern \"C\" const char ${symbol}[];\n")
  string(APPEND entries "      {\"/${name}\", {${symbol}, ${size}}},\n")
endforeach()

file(WRITE ${OUTPUT} "// Made from the console's sources ${digest}
#include \"admin/server/assets.hpp\"

${data}
std::vector<millrace::admin::Asset> millrace::admin::console_assets() {
  return {
${entries}  };
}
")
