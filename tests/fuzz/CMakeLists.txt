foreach(target parse rewrite patterns edits helper_json)
  add_executable(fuzz_${target} ${target}.cc entry.cc)
  target_link_libraries(fuzz_${target} PRIVATE irtool_core -fsanitize=fuzzer)
endforeach()
