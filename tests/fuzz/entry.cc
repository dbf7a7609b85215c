#include "tests/fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  irtool::fuzz::Check({data, size});
  return 0;
}
