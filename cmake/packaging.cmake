include(GNUInstallDirs)
find_program(NODE_PROGRAM node REQUIRED)

install(TARGETS installed_program)

# Debian 12's C++ runtime is older than the compiler's, so that goes along. It is not linked statically, since the
# libraries would then load Debian's beside it.
set(runtime_folder lib/millrace)
set_target_properties(installed_program PROPERTIES INSTALL_RPATH $ORIGIN/../${runtime_folder})
foreach(library libstdc++.so.6 libgcc_s.so.1)
  set(stripped ${PROJECT_BINARY_DIR}/generated/${library})
  compiler_library(original ${library})
  install(CODE "execute_process(COMMAND ${CMAKE_STRIP} -o \"${stripped}\" \"${original}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${stripped} DESTINATION ${runtime_folder})
endforeach()

install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples monitoring TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES demo/orders.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR}/demo)
install(FILES packaging/millrace.service DESTINATION lib/systemd/system)

# install_output(PATH COMMAND...): installs what the command prints, as PATH.
function(install_output path)
  set(written ${PROJECT_BINARY_DIR}/generated/${path})
  cmake_path(GET path PARENT_PATH destination)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/${destination})
  list(JOIN ARGN "\" \"" command)
  install(CODE "execute_process(COMMAND \"${command}\" OUTPUT_FILE \"${written}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${written} DESTINATION ${destination})
endfunction()

set(program $<TARGET_FILE:millrace>)
install_output(share/man/man1/millrace.1 ${NODE_PROGRAM} ${PROJECT_SOURCE_DIR}/packaging/man-page.mjs ${program})
install_output(share/bash-completion/completions/millrace ${program} completion bash)
install_output(share/zsh/vendor-completions/_millrace ${program} completion zsh)
install_output(share/fish/vendor_completions.d/millrace.fish ${program} completion fish)
install_output(share/millrace/millrace.schema.json ${program} schema)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_SOURCE_DIR}/build)
set(CPACK_PACKAGE_CONTACT "The Millrace maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "Polls, decodes, runs, retries and acknowledges the messages of Amazon SQS queues, as\none YAML file says. With no AWS account it runs on its own durable broker.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
include(CPack)
