find_program(NODE_PROGRAM node REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS *.test.mjs)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  add_test(NAME e2e/${name} COMMAND ${NODE_PROGRAM} --test ${suite} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(e2e/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT MILLRACE=$<TARGET_FILE:millrace>)
endforeach()
