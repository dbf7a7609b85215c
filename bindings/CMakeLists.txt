# The whole program is a library, so that `python -m irtool` runs the very same code.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cc)
list(FILTER cli_sources EXCLUDE REGEX "/(main|allocator)\\.cc$")
irtool_add_objects(irtool_cli ${cli_sources})
target_compile_definitions(irtool_cli PUBLIC IRTOOL_VERSION="${PROJECT_VERSION}")

add_executable(irtool cli/main.cc)
if(NOT IRTOOL_FUZZ)  # The sanitizers bring their own.
  target_sources(irtool PRIVATE cli/allocator.cc)
endif()
target_link_libraries(irtool PRIVATE irtool_cli irtool_core)
target_compile_options(irtool PRIVATE ${at_link_time})  # So that `new` can be inlined.
# Loading the shared C++ library takes as long as rewriting a small file.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" IRTOOL_HAS_STATIC_RUNTIME)
if(IRTOOL_HAS_STATIC_RUNTIME)
  # Parts of it that are never called would ask for a newer C library.
  target_link_options(irtool PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections)
endif()

if(IRTOOL_PYTHON)
  pybind11_add_module(_core NO_EXTRAS python/core.cc python/network.cc)
  irtool_group_by_folder(_core)
  target_link_libraries(_core PRIVATE irtool_cli irtool_core)
endif()

if(SKBUILD)
  install(TARGETS irtool DESTINATION ${SKBUILD_SCRIPTS_DIR})
  # pybind11 would name it after the Python that runs the build, also for another architecture.
  set_target_properties(_core PROPERTIES SUFFIX .${SKBUILD_SOABI}.so)
  install(TARGETS _core DESTINATION irtool)
else()
  install(TARGETS irtool)
endif()
