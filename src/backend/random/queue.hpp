#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "backend/random/launch.hpp"
#include "kalta/random_memory.hpp"

namespace kalta::random {

/// What differs between CUDA and OpenCL. Work runs in the order it is given, and memory is named by
/// a device pointer or a cl_mem.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Throws std::bad_alloc if the device has too little memory.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// When these return, the host memory is free to use.
  virtual void upload(void* memory, std::span<const std::byte> from) = 0;
  virtual void download(void* memory, std::span<std::byte> to) = 0;
  virtual void launch(const Launch& launch) = 0;

  /// Starts a call's work. Throws StatusError if `output` is device memory that it cannot use.
  virtual void begin(const Output& output) = 0;
  /// Waits for that work, unless the output came with a stream.
  virtual void end() = 0;
};

std::unique_ptr<Queue> make_cuda_queue(const Device& device);
std::unique_ptr<Queue> make_opencl_queue(const Device& device);

}  // namespace kalta::random
