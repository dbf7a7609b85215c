// The program's `new` and `delete`. A thread keeps the blocks that it frees, by size, so each file
// is analysed in the memory of the one before. The Python extension leaves its host's alone.
#include <sys/mman.h>

#include <bit>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

// It lies just before what `new` returns. A block that is free links to the next of its class.
union alignas(std::max_align_t) Header {
  size_t size_class;
  Header* next;
};

constexpr size_t kStep = sizeof(Header);
constexpr size_t kLargestStepped = 512;  // Larger sizes are rounded up to a power of two.
constexpr size_t kLargestKept = size_t{1} << 19;
constexpr size_t kChunk = size_t{1} << 21;  // A huge page.
constexpr size_t kFirstDoubling = kLargestStepped / kStep + 1;
constexpr size_t kNotKept = kFirstDoubling + std::bit_width(kLargestKept);

struct Pool {
  Header* free[kNotKept];
  Header* fresh;  // The unused rest of the latest chunk.
  size_t fresh_steps;
  bool has_chunk;
};
constinit thread_local Pool pool{};

constexpr size_t ClassOf(size_t size) {
  if (size <= kLargestStepped) return (size + kStep - 1) / kStep;
  return size <= kLargestKept ? kFirstDoubling + std::bit_width(size - 1) : kNotKept;
}

Header* FromSystem(size_t size) {
  void* memory = size + kStep > size ? std::malloc(size + kStep) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<Header*>(memory);
}

void NewChunk() {
  void* chunk = std::aligned_alloc(kChunk, kChunk);
  if (chunk == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // That saves 500 page faults, but clearing it would slow down a run on one small file.
  if (pool.has_chunk) madvise(chunk, kChunk, MADV_HUGEPAGE);
#endif
  pool.has_chunk = true;
  pool.fresh = static_cast<Header*>(chunk);
  pool.fresh_steps = kChunk / kStep;
}

[[gnu::noinline]] Header* NewBlock(size_t size) {
  if (size > kLargestKept) return FromSystem(size);
  const size_t steps = (size > kLargestStepped ? std::bit_ceil(size) / kStep : ClassOf(size)) + 1;
  if (pool.fresh_steps < steps) NewChunk();
  pool.fresh_steps -= steps;
  pool.fresh += steps;
  return pool.fresh - steps;
}

}  // namespace

void* operator new(size_t size) {
  const size_t size_class = ClassOf(size);
  Header* block = size_class != kNotKept ? pool.free[size_class] : nullptr;
  if (block != nullptr) {
    __builtin_prefetch(pool.free[size_class] = block->next);
  } else {
    block = NewBlock(size);
  }
  block->size_class = size_class;
  return block + 1;
}

void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  Header* block = static_cast<Header*>(memory) - 1;
  const size_t size_class = block->size_class;
  if (size_class == kNotKept) return std::free(block);
  block->next = pool.free[size_class];
  pool.free[size_class] = block;
}

void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }

// `std::pmr` asks through these, whatever the alignment.
void* operator new(size_t size, std::align_val_t alignment) {
  const auto step = static_cast<size_t>(alignment);
  if (step <= kStep) return operator new(size);
  void* memory = nullptr;
  if (posix_memalign(&memory, step, size) != 0) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory, std::align_val_t alignment) noexcept {
  static_cast<size_t>(alignment) <= kStep ? operator delete(memory) : std::free(memory);
}

void operator delete(void* memory, size_t /*size*/, std::align_val_t alignment) noexcept {
  operator delete(memory, alignment);
}
