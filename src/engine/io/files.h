#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace tsvm {

// A read-only mapping, so that all processes on a machine share one copy of the file.
class MappedFile {
public:
    explicit MappedFile(const std::string& path);
    ~MappedFile();
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    size_t size() const { return size_; }
    // Gives up the pages read so far. They come back from the file if they are read again.
    void release() const;
    template <class T>
    const T* at(size_t offset) const {
        return reinterpret_cast<const T*>(static_cast<const char*>(address_) + offset);
    }
    template <class T>
    std::vector<T> items() const {
        return {at<T>(0), at<T>(0) + size_ / sizeof(T)};
    }

private:
    void* address_ = nullptr;
    size_t size_ = 0;
};

// Appears under its name only on commit(), whole.
class AtomicFile {
public:
    explicit AtomicFile(std::string path);
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    void write(const void* bytes, size_t size);
    template <class T>
    void write(const std::vector<T>& items) {
        write(items.data(), items.size() * sizeof(T));
    }
    void commit();

private:
    [[noreturn]] void fail() const;
    std::string path_, partial_;
    std::FILE* file_;
};

}  // namespace tsvm
