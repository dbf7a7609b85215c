#include "bindings/cli/program.h"

int main(int argc, char** argv) { return irtool::cli::Main({argv + 1, argv + argc}); }
