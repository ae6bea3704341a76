#pragma once

#include "bindings.hpp"
#include "kalta/discords.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/motifs.hpp"

namespace kalta::python {

/// The fields of a kalta.MatrixProfile, whose arrays take over the memory of `profile`.
nb::dict fields_of(MatrixProfile&& profile);

template <class Item>
nb::dict starts_and_distances(const std::vector<Item>& items) {
  return named("start", column(items, &Item::start), "distance", column(items, &Item::distance));
}

inline nb::dict fields_of(const Motif& motif) {
  nb::dict fields = starts_and_distances(motif.occurrences);
  fields["radius"] = motif.radius;
  return fields;
}

inline nb::dict fields_of(const std::vector<Discord>& found) {
  nb::dict fields = starts_and_distances(found);
  fields["neighbor"] = column(found, &Discord::neighbor);
  return fields;
}

template <class Item>
nb::list fields_of_each(const std::vector<Item>& items) {
  nb::list all;
  for (const Item& item : items) all.append(fields_of(item));
  return all;
}

/// A copy of a kalta.MatrixProfile.
MatrixProfile profile_of(nb::handle profile);

}  // namespace kalta::python
