#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "kalta/random.hpp"
#include "random/curand_scramble.hpp"
#include "random/engine.hpp"
#include "random/memory.hpp"
#include "random/poisson.hpp"
#include "random/request.hpp"
#include "runtime/monitor.hpp"

namespace kalta::random {
namespace {

Execution on_single_device(Execution execution) {
  if (execution.threads < 0) {
    throw InvalidArgument(fmt::format("random: threads is {}; use a positive number, or 0 for all",
                                      execution.threads));
  }
  execution.device = single_device(execution.device);
  return execution;
}

/// One call in progress. Each piece fills the output's next values.
class Call {
 public:
  Call(Engine& engine, const Execution& execution, const Output& output, Kind kind, const Job& job)
      : kind(kind),
        job(job),
        engine_(engine),
        output_(output),
        monitor_("random", execution, static_cast<double>(output.size())) {
    monitor_.poll();
  }

  [[nodiscard]] u64 left() const { return output_.size() - done_; }
  [[nodiscard]] u32 next_size(u64 wanted) const {
    return static_cast<u32>(std::min<u64>(wanted, engine_.piece_limit()));
  }

  void run(Kind piece_kind, u32 outputs) {
    // Polling comes before a piece, so that one that is done is always counted.
    monitor_.advance(std::exchange(unreported_, outputs));
    const std::size_t size = bytes_of(output_.dtype());
    engine_.run({piece_kind, job, output_, done_ * size, outputs * size});
    done_ += outputs;
  }

  void finish() {
    engine_.end();
    monitor_.finish();
  }

  const Kind kind;
  Job job;

 private:
  Engine& engine_;
  const Output& output_;
  kalta::runtime::Monitor monitor_;
  u64 done_ = 0;
  u32 unreported_ = 0;
};

}  // namespace

/// Keeps the place in the stream, and cuts each call into an engine's pieces.
class Generator::Stream {
 public:
  Stream(const Settings& settings, const Execution& execution)
      : algorithm(settings.algorithm),
        family(settings.family),
        execution(on_single_device(execution)),
        settings_(settings),
        engine_(this->execution.device.backend() == Backend::cpu
                    ? make_cpu_engine(this->execution)
                    : make_device_engine(this->execution)) {
    // Refused now, if the library is absent, rather than at the first call.
    if (settings.is_scrambled() && settings.options.scramble == Scramble::curand) curand_scramble();
  }

  [[nodiscard]] Settings settings() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
  }

  template <class Value, class Field>
  void set(Field GeneratorOptions::*field, Value value) {
    const std::scoped_lock lock(mutex_);
    GeneratorOptions options = settings_.options;
    options.*field = value;
    const Settings changed(algorithm, options);
    // A Sobol generator's tables do not depend on its offset, and may be costly.
    is_seeded_ &= is_sobol(family) && options.seed == settings_.options.seed &&
                  options.dimensions == settings_.options.dimensions;
    settings_ = changed;
    is_at_start_ = true;
  }

  void fill(const Output& output, const Distribution& distribution) {
    const std::scoped_lock lock(mutex_);
    const Request request(settings_, distribution, output.dtype(), output.size());
    if (output.size() == 0) return;

    engine_->begin(output);
    start();
    Call call(*engine_, execution, output, request.kind, make_job(request));
    if (has_lanes(family)) {
      fill_items(call);
    } else if (is_sobol(family)) {
      fill_points(call);
    } else {
      fill_words(call);
    }
    call.finish();
  }

  const Algorithm algorithm;
  const Family family;
  const Execution execution;

 private:
  void start() {
    if (!is_seeded_) engine_->restart(settings_);
    is_seeded_ = true;
    if (!std::exchange(is_at_start_, false)) return;
    const u32 places = item_places(family, BITS);
    position_ = settings_.options.offset / places;
    place_ = settings_.options.offset % places;
  }

  Job make_job(const Request& request) {
    Job job{.scale = request.scale,
            .shift = request.shift,
            .scale_float = request.scale_float,
            .shift_float = request.shift_float,
            .keys = philox_keys(settings_.options.seed),
            .lanes = settings_.lanes};
    if (request.kind != POISSON_TABLE) return job;
    if (!poisson_ || poisson_->lambda != request.shift) {
      poisson_.reset();
      PoissonTable table(family, request.shift);
      engine_->set_poisson_cells(table.cells);
      poisson_ = std::move(table);
    }
    job.table_size = poisson_->size;
    job.table_first = poisson_->first;
    job.table_is_cumulative = poisson_->is_cumulative;
    return job;
  }

  /// Runs `items` items from the current place, up to `end_place` of each.
  void run_items(Call& call, Kind kind, u32 items, u32 end_place) {
    const bool advances = end_place == item_places(family, kind);
    call.job.position = position_ % settings_.lanes;
    call.job.count = items;
    call.job.first_place = place_;
    call.job.end_place = end_place;
    call.job.advances = advances;
    call.run(kind, items * (end_place - place_));
    position_ += advances ? items : 0;
    place_ = advances ? 0 : end_place;
    open_kind_ = kind;
  }

  void fill_items(Call& call) {
    // An odd count leaves half a Box-Muller pair. Only normals of the same precision can use it,
    // and any other call must not draw the pair's words again.
    if (place_ != 0 && family != PHILOX &&
        (!is_gaussian(call.kind) || is_double(call.kind) != is_double(open_kind_))) {
      place_ = item_places(family, open_kind_);
      run_items(call, open_kind_, 1, place_);
    }
    const u32 places = item_places(family, call.kind);
    while (call.left() != 0) {
      if (place_ == 0 && call.left() >= places) {
        run_items(call, call.kind, call.next_size(call.left()) / places, places);
      } else {
        run_items(call, call.kind, 1, std::min<u64>(places, place_ + call.left()));
      }
    }
  }

  void fill_words(Call& call) {
    while (call.left() != 0) {
      call.job.position = family == MTGP32 ? position_ % (settings_.lanes * MTGP_TURN)
                                           : (position_ + MT_ROUND - 1) % MT_ROUND + 1;
      call.job.count = call.next_size(call.left());
      call.run(call.kind, call.job.count);
      position_ += call.job.count;
    }
  }

  /// A piece is several whole dimensions, or a part of one.
  void fill_points(Call& call) {
    const u64 size = call.left();
    const u64 points = size / settings_.options.dimensions;
    while (call.left() != 0) {
      const u64 done = size - call.left();
      call.job.first_dimension = static_cast<u32>(done / points);
      call.job.position = position_ + done % points;
      call.job.count = call.next_size(points - done % points);
      call.job.dimensions = call.job.count == points ? call.next_size(call.left()) / points : 1;
      call.run(call.kind, call.job.count * call.job.dimensions);
    }
    position_ += points;
  }

  mutable std::mutex mutex_;
  Settings settings_;
  std::unique_ptr<Engine> engine_;
  std::optional<PoissonTable> poisson_;
  bool is_seeded_ = false;
  bool is_at_start_ = true;
  /// The next item, output or point.
  u64 position_ = 0;
  /// How many of that item's outputs are already delivered, and by what kind of call.
  u32 place_ = 0;
  Kind open_kind_ = BITS;
};

Generator::Generator(Algorithm algorithm, const GeneratorOptions& options,
                     const Execution& execution)
    : stream_(std::make_unique<Stream>(Settings(algorithm, options), execution)) {}

Generator::Generator(Generator&& other) noexcept = default;
Generator& Generator::operator=(Generator&& other) noexcept = default;
Generator::~Generator() = default;

Algorithm Generator::algorithm() const noexcept { return stream_->algorithm; }

GeneratorOptions Generator::options() const { return stream_->settings().options; }

Device Generator::device() const { return stream_->execution.device; }

DType Generator::bits_dtype() const noexcept {
  return is_wide(stream_->family, BITS) ? DType::uint64 : DType::uint32;
}

void Generator::set_seed(std::uint64_t seed) {
  stream_->settings().require_seed();
  stream_->set(&GeneratorOptions::seed, seed);
}

void Generator::set_offset(std::uint64_t offset) {
  stream_->settings().require_offset();
  stream_->set(&GeneratorOptions::offset, offset);
}

void Generator::set_ordering(Ordering ordering) {
  stream_->set(&GeneratorOptions::ordering, ordering);
}

void Generator::set_dimensions(std::int64_t dimensions) {
  stream_->settings().require_dimensions();
  stream_->set(&GeneratorOptions::dimensions, dimensions);
}

void Generator::fill(const Output& output, const Distribution& distribution) {
  stream_->fill(output, distribution);
}

DeviceArray Generator::generate(std::int64_t count, DType dtype, const Distribution& distribution) {
  DeviceArray values(count, dtype, device());
  fill(values, distribution);
  return values;
}

}  // namespace kalta::random
