cmake_minimum_required(VERSION 3.20)

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(irtool VERSION ${version} LANGUAGES CXX)

option(IRTOOL_TESTS "Build the C++ tests (needs GoogleTest)" OFF)
option(IRTOOL_FUZZ "Build with sanitizers, and the fuzz targets too (needs Clang)" OFF)
option(IRTOOL_PYTHON "Build the Python extension (needs pybind11)" OFF)
option(IRTOOL_PROFILE "Optimise with a profile of a run on the samples (needs GCC)" OFF)
set(IRTOOL_CLANG auto CACHE STRING "Build irtool-clang, for C++ input (needs Clang 18 to 20): auto, on or off")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Rows of rule tables leave out the fields that they do not need.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 misfires on `"text" + std::string`.
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Wno-deprecated-declarations)  # It warns of what `stable_sort` calls in libstdc++ 12.
endif()

if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT IRTOOL_PROFILE)
  add_compile_options(-O1)  # Without a profile, -O3 compiles twice as long and gains little.
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(--param=ggc-min-heapsize=800000)  # In kB. Collecting garbage sooner costs a tenth of the time.
endif()

if(IRTOOL_FUZZ)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined,fuzzer-no-link)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(Iconv REQUIRED)
find_package(Threads REQUIRED)
if(IRTOOL_PYTHON)
  find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
endif()

if(SKBUILD)
  # The wheel's build takes the headers from PyPI, so that it needs nothing from the system.
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import nlohmann_json as n; print(n.__path__[0] + '/include')"
    OUTPUT_VARIABLE json_headers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json INTERFACE ${json_headers})
else()
  find_package(nlohmann_json 3.11 REQUIRED)
endif()

# A folder is compiled as one unit with those below it, since most of the time goes into the standard
# headers and their templates.
option(IRTOOL_UNITY "Compile each folder as one unit" ON)
set(units "ir/values|ir/interpreter|ir/network|ir|rewrite/passes/upgrade|rewrite/passes|rewrite/network|rewrite|bindings/cli")
function(irtool_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${IRTOOL_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
    cmake_path(GET relative PARENT_PATH folder)
    string(REGEX REPLACE "^(${units})(/.*)?$" "\\1" folder ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The HTML page and its scripts become one string in the program.
set(page ${PROJECT_SOURCE_DIR}/viz/page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${page}/page.html ${page}/scene.js ${page}/controls.js)
file(READ ${page}/page.html page_template)
file(READ ${page}/scene.js scene_script)
file(READ ${page}/controls.js controls_script)
string(CONFIGURE "${page_template}" page_template @ONLY)
file(GENERATE OUTPUT generated/page_template.inc CONTENT "R\"page(${page_template})page\"")

# So do the tables of names, such as torch-2.14.txt.
file(GLOB catalogues CONFIGURE_DEPENDS ir/operators/catalogue/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalogues})
foreach(catalogue ${catalogues})
  string(REGEX MATCH "([a-z]+)-([0-9]+)\\.([0-9]+)\\.txt$" title ${catalogue})
  file(READ ${catalogue} table)
  string(APPEND tables
         "{\"${CMAKE_MATCH_1}\", {${CMAKE_MATCH_2}, ${CMAKE_MATCH_3}}, R\"names(${table})names\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT generated/catalogues.inc CONTENT "@tables@" @ONLY)

# And the table of operators.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ir/operators/operators.txt)
file(READ ir/operators/operators.txt operators)
file(CONFIGURE OUTPUT generated/operators.inc CONTENT "R\"rows(@operators@)rows\"" @ONLY)

# And the Python modules that stand in for libraries in the interpreter.
file(GLOB_RECURSE stand_ins CONFIGURE_DEPENDS ir/interpreter/library/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${stand_ins})
foreach(stand_in ${stand_ins})
  cmake_path(GET stand_in STEM LAST_ONLY module)
  file(READ ${stand_in} source)
  string(APPEND modules "{\"${module}\", R\"python(${source})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/stand_ins.inc CONTENT "@modules@" @ONLY)

function(irtool_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  irtool_group_by_folder(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}
                             PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(${target} PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json PUBLIC Threads::Threads)
endfunction()

file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS ir/*.cc rewrite/*.cc viz/*.cc)
list(FILTER cold_sources EXCLUDE REGEX "/ir/clang/(translate/(expressions/)?)?[^/]+$")
# The folders in which `rewrite` and `show` spend their time get options of their own in profile.cmake.
set(hot_folders "/(ir/(tree|support|python|flow|project|operators|values(/[a-z]+)?)|ir/(operators/catalogue|interpreter(/builtins|/shapes)?|network/(source|trace))|rewrite(/(calls|report))?|passes(/tensor_methods|/upgrade(/[a-z]+)?)?)/[^/]+$")
set(hot_sources ${cold_sources})
list(FILTER hot_sources INCLUDE REGEX ${hot_folders})
list(FILTER cold_sources EXCLUDE REGEX ${hot_folders})
irtool_add_objects(irtool_hot ${hot_sources})
irtool_add_objects(irtool_cold ${cold_sources})
# Linked into the executable, the extension and the tests.
add_library(irtool_core STATIC)
target_link_libraries(irtool_core PUBLIC irtool_hot irtool_cold)

if(IRTOOL_PROFILE)
  include(cmake/profile.cmake)
endif()
add_subdirectory(bindings)
if(SKBUILD AND NOT IRTOOL_PROFILE AND NOT IRTOOL_TESTS)  # clang-tidy cannot read GCC's precompiled header.
  target_precompile_headers(irtool_hot PRIVATE <algorithm> <deque> <filesystem> <functional> <map> <memory>
                            <optional> <ranges> <set> <span> <string> <unordered_map> <vector>)
  target_precompile_headers(irtool_cold REUSE_FROM irtool_hot)
  target_precompile_headers(irtool_cli REUSE_FROM irtool_hot)
endif()
if(IRTOOL_CLANG)
  add_subdirectory(ir/clang)
endif()
if(IRTOOL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
