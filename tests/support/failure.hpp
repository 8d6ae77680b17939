#pragma once

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace millrace::test {

/// The Error that `action` throws. The test fails if there is none.
template <class Action>
Error failure_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "expected an Error, and none was thrown";
  return {ErrorType::internal, "nothing was thrown"};
}

}  // namespace millrace::test
