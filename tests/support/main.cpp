#include <cstdlib>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  // No test may find real credentials or reach a metadata service.
  setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
  setenv("AWS_ACCESS_KEY_ID", "test", 1);
  setenv("AWS_SECRET_ACCESS_KEY", "test", 1);
  // Property tests repeat exactly, unless the caller picks another seed.
  setenv("RC_PARAMS", "seed=20121105", 0);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
