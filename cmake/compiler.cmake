if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Millrace needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and a source that is scanned for them is left out of unity builds.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Designated initialisers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# In a unity build GCC takes each source for a header, where types local to the file would be a mistake.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# At -O2, GCC would leave the loops that scan text a byte at a time.
add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-fvect-cost-model=dynamic>)

# compiler_library(VARIABLE NAME): where the compiler keeps one of its own libraries.
function(compiler_library variable name)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -print-file-name=${name}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} ${variable})
  return(PROPAGATE ${variable})
endfunction()

# A compiler that is newer than the system has its runtimes where the loader does not look.
foreach(name libstdc++.so libasan.so)
  compiler_library(path ${name})
  cmake_path(GET path PARENT_PATH folder)
  list(APPEND CMAKE_BUILD_RPATH ${folder})
endforeach()

if(MILLRACE_SANITIZERS)
  add_compile_options(-fsanitize=${MILLRACE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # JavaScriptCore has no RTTI, and its objects reach our copies of the standard templates.
  add_compile_options(-fno-sanitize=vptr)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${MILLRACE_SANITIZERS})
endif()
