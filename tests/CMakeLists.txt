add_executable(parse_server ir/parse_server.cc)
target_link_libraries(parse_server PRIVATE irtool_core)
