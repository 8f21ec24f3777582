#include "io/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "io/errors.h"

namespace tsvm {

MappedFile::MappedFile(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY);
    struct stat status{};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) throw InputError(path + ": " + std::strerror(errno));
    size_ = static_cast<size_t>(status.st_size);
    if (size_ > 0) address_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (address_ == MAP_FAILED) throw InputError(path + ": cannot be mapped into memory");
}

MappedFile::~MappedFile() {
    if (size_ > 0) munmap(address_, size_);
}

void MappedFile::release() const {
    if (size_ > 0) madvise(address_, size_, MADV_DONTNEED);
}

AtomicFile::AtomicFile(std::string path)
    : path_(std::move(path)),
      partial_(path_ + "." + std::to_string(getpid()) + ".part"),
      file_(std::fopen(partial_.c_str(), "wb")) {
    if (!file_) fail();
}

AtomicFile::~AtomicFile() {
    if (file_) std::fclose(file_);
    std::remove(partial_.c_str());
}

void AtomicFile::write(const void* bytes, size_t size) {
    if (size > 0 && std::fwrite(bytes, 1, size, file_) != size) fail();
}

void AtomicFile::commit() {
    const bool closed = std::fclose(file_) == 0;
    file_ = nullptr;
    if (!closed || std::rename(partial_.c_str(), path_.c_str()) != 0) fail();
}

void AtomicFile::fail() const { throw std::runtime_error("cannot write " + path_ + ": " + std::strerror(errno)); }

}  // namespace tsvm
