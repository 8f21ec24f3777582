#pragma once

#include <stdexcept>

namespace tsvm {

// A mistake in the user's arguments or files: exit code 2.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace tsvm
