# LLVM's CMake package needs a C compiler and a dozen libraries, where llvm-config needs none.
find_program(IRTOOL_LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-18 llvm-config
             DOC "llvm-config of LLVM 18, 19 or 20")
if(IRTOOL_LLVM_CONFIG)
  foreach(question version includedir libdir)
    execute_process(COMMAND ${IRTOOL_LLVM_CONFIG} --${question} OUTPUT_VARIABLE llvm_${question}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
endif()
string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
set(resources ${llvm_libdir}/clang/${llvm_major})
set(libraries ${llvm_libdir}/libclang-cpp.so ${llvm_libdir}/libLLVM-${llvm_major}.so)
foreach(needed ${libraries} ${resources}/include ${llvm_includedir}/clang/Tooling/Tooling.h
               ${llvm_includedir}/llvm/ADT/StringRef.h)
  if(NOT EXISTS ${needed} OR NOT llvm_major MATCHES "^(18|19|20)$")
    set(problem "irtool-clang needs Clang 18, 19 or 20 (Debian: libclang-19-dev libclang-cpp19-dev llvm-19-dev)")
    if(NOT IRTOOL_CLANG MATCHES "^(auto|AUTO)$")
      message(FATAL_ERROR ${problem})
    endif()
    message(STATUS "${problem}; building without C++ input")
    return()
  endif()
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.cuh)
file(READ prelude.cuh prelude)
file(CONFIGURE OUTPUT prelude.inc CONTENT "R\"prelude(@prelude@)prelude\"" @ONLY)

file(GLOB_RECURSE helper_sources CONFIGURE_DEPENDS *.cc)
add_executable(irtool-clang ${helper_sources})
# One unit for all the folders, as Clang's headers take most of the time.
set_target_properties(irtool-clang PROPERTIES UNITY_BUILD ${IRTOOL_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(irtool-clang SYSTEM PRIVATE ${llvm_includedir} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(irtool-clang PRIVATE irtool_core ${libraries})
target_compile_definitions(irtool-clang PRIVATE IRTOOL_VERSION="${PROJECT_VERSION}"
                                                IRTOOL_CLANG_RESOURCES="${resources}")
# Its time is spent in Clang's library, and optimising Clang's headers takes minutes.
target_compile_options(irtool-clang PRIVATE -O0)
set_target_properties(irtool-clang PROPERTIES INSTALL_RPATH ${llvm_libdir})
if(SKBUILD)
  install(TARGETS irtool-clang DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS irtool-clang)
endif()
