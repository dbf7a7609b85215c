if(CMAKE_CROSSCOMPILING)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)  # Debian's source.
else()
  find_package(GTest REQUIRED)
endif()
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cc)
add_executable(irtool_tests ${test_sources})
irtool_group_by_folder(irtool_tests)
target_link_libraries(irtool_tests PRIVATE irtool_core GTest::gtest_main)
# The tests are quick, and optimising GoogleTest's macros is not.
target_compile_options(irtool_tests PRIVATE -O0)
gtest_discover_tests(irtool_tests DISCOVERY_TIMEOUT 60)

# The parser against the `ast` of the Python at hand.
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter)
add_executable(parse_server ir/parse_server.cc)
target_link_libraries(parse_server PRIVATE irtool_core)
set(oracle ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/ir/ast_oracle.py $<TARGET_FILE:parse_server>)
add_test(NAME Oracle.StandardLibrary COMMAND ${oracle})
add_test(NAME Oracle.Mutations COMMAND ${oracle} --mutations 1000 --at-least 99.5)

# The table of operators against the frameworks, which the sanitizers' build has no need of.
if(NOT IRTOOL_FUZZ)
  add_executable(value_server ir/values/value_server.cc)
  target_link_libraries(value_server PRIVATE irtool_core)
  foreach(framework torch mindspore numpy)
    add_test(NAME Oracle.Operators.${framework}
             COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/ir/values/operator_oracle.py
                     $<TARGET_FILE:value_server> ${framework})
  endforeach()
  # The slowest starts first, also where CTest has no times from an earlier run.
  set_tests_properties(Oracle.Operators.mindspore PROPERTIES COST 100)
endif()

if(IRTOOL_FUZZ)
  add_subdirectory(fuzz)
endif()
