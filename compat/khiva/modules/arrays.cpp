// Making, reading and rearranging arrays.

#include <algorithm>
#include <cstdio>

#include "boundary.hpp"

using namespace khiva;

namespace {

/// The bytes of one position along `dim`: an element, a column, a slice or a volume.
std::int64_t stride_of(const Array& array, int dim) {
  std::int64_t stride = width_of(array.type());
  for (int lower = 0; lower < dim; ++lower) stride *= array.dims()[lower];
  return stride;
}

/// Copies `count` positions along `dim` between arrays that differ only in that extent.
void copy_along(int dim, std::int64_t count, const Array& source, std::int64_t from, Array& target,
                std::int64_t to) {
  if (source.bytes().empty()) return;
  const std::int64_t stride = stride_of(source, dim);
  const std::int64_t blocks = std::ssize(source.bytes()) / (stride * source.dims()[dim]);
  for (std::int64_t block = 0; block < blocks; ++block) {
    std::copy_n(&source.bytes()[(block * source.dims()[dim] + from) * stride], count * stride,
                &target.bytes()[(block * target.dims()[dim] + to) * stride]);
  }
}

Array slice(const khiva_array* slot, int dim, std::int64_t first, std::int64_t last) {
  const SharedArray array = borrow(slot);
  const std::int64_t extent = array->dims()[dim];
  for (std::int64_t* index : {&first, &last}) {
    if (within(*index, "the index", -extent, extent - 1) < 0) *index += extent;
  }
  if (first > last) {
    fail(KHIVA_ERROR_ARGUMENT, "first is {}, which comes after last, {}", first, last);
  }
  Array part(array->type(), array->dims().with(dim, last - first + 1));
  copy_along(dim, last - first + 1, *array, first, part, 0);
  return part;
}

void require_same_type(const Array& a, const Array& b) {
  if (a.type() == b.type()) return;
  fail(KHIVA_ERROR_MIXED_TYPES, "the types are {} and {}; convert one with khiva_as",
       name_of(a.type()), name_of(b.type()));
}

Array transposed(const Array& array) {
  const auto [rows, columns, slices, volumes] = array.dims().extents();
  Array result(array.type(), {columns, rows, slices, volumes});
  const std::int64_t width = width_of(array.type());
  const std::byte* next = array.bytes().data();
  for (std::int64_t start = 0; start < array.dims().elements(); start += rows * columns) {
    for (std::int64_t column = 0; column < columns; ++column) {
      for (std::int64_t row = 0; row < rows; ++row, next += width) {
        std::copy_n(next, width, &result.bytes()[(start + row * columns + column) * width]);
      }
    }
  }
  return result;
}

template <class Wide>
Array product(const Array& lhs, const Array& rhs) {
  const std::int64_t rows = lhs.dims()[0];
  const std::int64_t inner = lhs.dims()[1];
  const Dims dims = rhs.dims().with(0, rows);
  const auto a = lhs.values<Wide>();
  const auto b = rhs.values<Wide>();
  std::vector<Wide> sums(dims.elements());
  for (std::int64_t column = 0; column < dims.columns(); ++column) {
    const Wide* slice = a.data() + column / dims[1] * rows * inner;
    Wide* sum = sums.data() + column * rows;
    for (std::int64_t k = 0; k < inner; ++k) {
      const Wide factor = b[column * inner + k];
      for (std::int64_t row = 0; row < rows; ++row) sum[row] += slice[k * rows + row] * factor;
    }
  }
  return {lhs.type(), dims, sums};
}

/// A line for each row, and an empty line after each slice.
template <class Wide>
std::string as_text(const Array& array) {
  const auto [rows, columns, slices, volumes] = array.dims().extents();
  const auto values = array.values<Wide>();
  std::string text = fmt::format("{} {}\n", name_of(array.type()), array.dims().text());
  for (std::int64_t start = 0; start < std::ssize(values); start += rows * columns) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < columns; ++column) {
        const Wide value = values[start + column * rows + row];
        if constexpr (std::same_as<Wide, Complex>) {
          text += fmt::format(" {:12.6g}{:+.6g}i", value.real(), value.imag());
        } else if constexpr (std::same_as<Wide, double>) {
          text += fmt::format(" {:12.6g}", value);
        } else {
          text += fmt::format(" {:12}", value);
        }
      }
      text += '\n';
    }
    text += '\n';
  }
  return text;
}

}  // namespace

void create_array(const void* data, unsigned ndims, const long long* dims, khiva_array* result,
                  int type, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    std::array<std::int64_t, 4> extents = {1, 1, 1, 1};
    std::copy_n(&deref(dims, "dims"), within(ndims, "ndims", 1, 4), extents.begin());
    Array array(type_from_code(type), {extents[0], extents[1], extents[2], extents[3]});
    if (!array.bytes().empty()) {
      std::copy_n(&deref(static_cast<const std::byte*>(data), "data"), array.bytes().size(),
                  array.bytes().begin());
    }
    return array;
  });
}

void delete_array(khiva_array* array, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { release(array); });
}

void display(const khiva_array* array, KHIVA_STATUS) {
  KHIVA_CALL.run([&] {
    const SharedArray shown = borrow(array);
    const std::string text =
        with_wide_type(shown->type(), [&]<class Wide>(Wide) { return as_text<Wide>(*shown); });
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
  });
}

void get_data(const khiva_array* array, void* data, KHIVA_STATUS) {
  KHIVA_CALL.run([&] {
    const SharedArray source = borrow(array);
    if (source->bytes().empty()) return;
    std::ranges::copy(source->bytes(), &deref(static_cast<std::byte*>(data), "data"));
  });
}

void get_dims(const khiva_array* array, long long* dims, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { std::ranges::copy(borrow(array)->dims().extents(), &deref(dims, "dims")); });
}

void get_type(const khiva_array* array, int* type, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { deref(type, "type") = borrow(array)->type(); });
}

void join(int dim, const khiva_array* first, const khiva_array* second, khiva_array* result,
          KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const SharedArray a = borrow(first, "first");
    const SharedArray b = borrow(second, "second");
    within(dim, "dim", 0, 3);
    require_same_type(*a, *b);
    if (a->dims().with(dim, 0) != b->dims().with(dim, 0)) {
      if (a->bytes().empty() || b->bytes().empty()) return a->bytes().empty() ? *b : *a;
      fail(KHIVA_ERROR_SIZE, "the extents are {} and {}; they may differ only in dimension {}",
           a->dims().text(), b->dims().text(), dim);
    }
    Array both(a->type(), a->dims().with(dim, a->dims()[dim] + b->dims()[dim]));
    copy_along(dim, a->dims()[dim], *a, 0, both, 0);
    copy_along(dim, b->dims()[dim], *b, 0, both, a->dims()[dim]);
    return both;
  });
}

void copy(const khiva_array* array, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return *borrow(array); });
}

void khiva_as(const khiva_array* array, int type, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return borrow(array)->as(type_from_code(type)); });
}

void khiva_transpose(const khiva_array* array, bool conjugate, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    Array turned = transposed(*borrow(array));
    if (!conjugate || kind_of(turned.type()) != Kind::complex) return turned;
    std::vector<Complex> values = turned.values<Complex>();
    for (Complex& value : values) value = std::conj(value);
    return Array(turned.type(), turned.dims(), values);
  });
}

void khiva_matmul(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
                  KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const SharedArray a = borrow(lhs, "lhs");
    const SharedArray b = borrow(rhs, "rhs");
    require_same_type(*a, *b);
    if (is_integer(a->type())) {
      fail(KHIVA_ERROR_TYPE, "the type is {}; use a real or complex one", name_of(a->type()));
    }
    if (a->dims()[1] != b->dims()[0] || a->dims()[2] != b->dims()[2] ||
        a->dims()[3] != b->dims()[3]) {
      fail(KHIVA_ERROR_SIZE,
           "the extents are {} and {}; lhs needs a column for each row of rhs, and as many slices",
           a->dims().text(), b->dims().text());
    }
    return kind_of(a->type()) == Kind::real ? product<double>(*a, *b) : product<Complex>(*a, *b);
  });
}

void from_arrayfire(const khiva_array*, khiva_array*, KHIVA_STATUS) {
  KHIVA_CALL.run([] {
    fail(KHIVA_ERROR_UNSUPPORTED,
         "this library does not use ArrayFire; copy the values to the host and call create_array");
  });
}

void khiva_col(const khiva_array* array, int index, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return slice(array, 1, index, index); });
}

void khiva_cols(const khiva_array* array, int first, int last, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return slice(array, 1, first, last); });
}

void khiva_row(const khiva_array* array, int index, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return slice(array, 0, index, index); });
}

void khiva_rows(const khiva_array* array, int first, int last, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return slice(array, 0, first, last); });
}
