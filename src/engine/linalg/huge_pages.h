#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <vector>

namespace tsvm {

// Arrays that are read at random go on huge pages, where the system has them: with 4 kB pages
// most reads would also miss the address cache.
template <class T>
struct HugePageAllocator {
    using value_type = T;
    static constexpr size_t kPage = size_t{2} << 20, kCacheLine = 64;

    T* allocate(size_t count) {
        const size_t bytes = count * sizeof(T), unit = bytes >= kPage / 8 ? kPage : kCacheLine;
        const size_t rounded = (bytes / unit + 1) * unit;
        void* memory = std::aligned_alloc(unit, rounded);
        if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
        if (unit == kPage) madvise(memory, rounded, MADV_HUGEPAGE);
#endif
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, size_t) { std::free(memory); }
    bool operator==(const HugePageAllocator&) const { return true; }
    bool operator!=(const HugePageAllocator&) const { return false; }

    HugePageAllocator() = default;
    template <class Other>
    HugePageAllocator(const HugePageAllocator<Other>&) {}
};

template <class T>
using BigVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace tsvm
