#include <cmath>
#include <iostream>
#include <kalta/discords.hpp>
#include <kalta/matrix_profile.hpp>
#include <vector>

int main() {
  std::vector<double> series(2000);
  for (std::size_t i = 0; i < series.size(); ++i) series[i] = std::sin(0.2 * i);
  series[1234] += 1;

  const kalta::MatrixProfile profile = kalta::matrix_profile(series, 32);
  std::cout << kalta::discords(profile).front().start << '\n';
}
