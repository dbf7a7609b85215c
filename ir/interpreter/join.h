// What is known of a value, or of the heap, that may be either of two.
#pragma once

#include <span>

#include "ir/interpreter/heap.h"

namespace irtool::interpreter {

// An absent datum counts: the result then may be absent.
Datum Join(Heap& heap, Datum a, Datum b);
// Absent if there are none.
Datum AnyOf(Heap& heap, std::span<const Datum> values);
Datum WithoutAbsent(Heap& heap, Datum datum);
Items JoinItems(Heap& heap, const Items& a, const Items& b);

// The heap must be at their common base. It becomes any of them.
void Merge(Heap& heap, std::span<Snapshot> snapshots);
// Likewise for itself and the heap after one more pass of a loop, but coarsely, so that passes soon
// add nothing. False if this one has not.
bool Widen(Heap& heap, const Snapshot& after);

}  // namespace irtool::interpreter
