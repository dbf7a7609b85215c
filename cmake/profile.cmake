# Profile-guided and link-time optimisation of the hot folders. They are compiled twice: first with
# counters, into a program that train.cmake runs, and then with its counts.
include(CheckCXXCompilerFlag)
include(CheckIPOSupported)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12
   AND CMAKE_BUILD_TYPE STREQUAL "Release" AND IRTOOL_UNITY AND NOT CMAKE_CROSSCOMPILING)
  check_ipo_supported(RESULT can_use_profile)
endif()
if(NOT can_use_profile)
  message(STATUS "irtool is built without a profile, which needs a native release build with GCC")
  return()
endif()

# GCC names a unit's counts, and its private functions in them, after its place in this folder.
# With counts, -O2 gives code as fast as -O3's, and sooner.
set(counts ${PROJECT_BINARY_DIR}/counts)
set(both_times -dumpdir ${counts}/ -fno-plt -O2)

irtool_add_objects(irtool_hot_counting ${hot_sources})
target_compile_options(irtool_hot_counting PRIVATE ${both_times} -fprofile-generate)
add_executable(irtool_counting bindings/cli/main.cc)
target_link_libraries(irtool_counting PRIVATE irtool_hot_counting irtool_cli irtool_cold)
target_link_options(irtool_counting PRIVATE -fprofile-generate)
# clang-tidy needs each unit only once, and cannot read GCC's counts.
set_target_properties(irtool_hot irtool_counting PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_custom_command(
  OUTPUT ${counts}/done
  COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:irtool_counting> -Dproject=${PROJECT_SOURCE_DIR}
          -Dcounts=${counts} -P ${CMAKE_CURRENT_LIST_DIR}/train.cmake
  DEPENDS irtool_counting ${CMAKE_CURRENT_LIST_DIR}/train.cmake
  COMMENT "Counting a run on the samples"
  VERBATIM)
add_custom_target(irtool_counts DEPENDS ${counts}/done)
add_dependencies(irtool_hot irtool_counts)

# Only the program is optimised at link time. The objects also hold ordinary code, for the rest.
set(at_link_time -flto=auto -ffat-lto-objects -fno-plt)
target_compile_options(irtool_hot PRIVATE ${both_times} ${at_link_time} -fprofile-use)
# The warning is the misfire of -Wrestrict under another name.
set(program_options ${at_link_time} -Wno-stringop-overflow)
# Intel's Skylake family decodes a jump afresh each time if it crosses a 32-byte boundary.
check_cxx_compiler_flag(-Wa,-mbranches-within-32B-boundaries IRTOOL_CAN_ALIGN_JUMPS)
if(IRTOOL_CAN_ALIGN_JUMPS)
  list(APPEND program_options -Xassembler -mbranches-within-32B-boundaries)
endif()
set(is_program $<STREQUAL:$<TARGET_PROPERTY:NAME>,irtool>)
target_link_options(irtool_core INTERFACE "$<IF:${is_program},${program_options},-fno-lto>")
