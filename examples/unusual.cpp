// Reads a file, gives a verdict on it, and lists what is most unusual and what repeats most
// closely.

#include <iostream>
#include <kalta/discords.hpp>
#include <kalta/motifs.hpp>
#include <kalta/scan.hpp>
#include <kalta/table.hpp>
#include <kalta/time_order.hpp>

int main(int count, char** arguments) try {
  if (count != 2) {
    std::cerr << "usage: unusual FILE\n";
    return 2;
  }
  const kalta::Table table = kalta::read_table(arguments[1]);
  const kalta::ScanResult scan = kalta::scan(table);
  std::cout << scan.summary << '\n';

  // The first column of the first series, in the order of time.
  const kalta::TimeOrder order = kalta::time_orders(table).front();
  const kalta::Column series = order.values_with_gaps(table.columns.front());
  for (const kalta::Discord& discord : kalta::find_discords(series.values, scan.window)) {
    std::cout << "Discord at row " << order.row(order.position_of(discord.start)) << ", "
              << discord.distance << " from its nearest neighbor\n";
  }
  for (const kalta::Motif& motif : kalta::find_motifs(series.values, scan.window)) {
    std::cout << "A pattern of " << scan.window << " rows occurs " << motif.occurrences.size()
              << " times\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
