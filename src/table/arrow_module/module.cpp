#include "table/arrow_module/module.hpp"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>
#include <parquet/statistics.h>

#include <numeric>

namespace kalta::tables {
namespace {

using Input = std::shared_ptr<arrow::io::RandomAccessFile>;
using Batches = std::shared_ptr<arrow::RecordBatchReader>;

/// Checks each batch, since a damaged file may point outside its own buffers, and keeps the reader
/// of its file alive.
class CheckedBatches : public arrow::RecordBatchReader {
 public:
  using Next = std::function<arrow::Result<std::shared_ptr<arrow::RecordBatch>>()>;

  CheckedBatches(std::shared_ptr<arrow::Schema> schema, Next next)
      : schema_(std::move(schema)), next_(std::move(next)) {}

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    try {
      ARROW_ASSIGN_OR_RAISE(*batch, next_());
      return *batch ? (*batch)->ValidateFull() : arrow::Status::OK();
    } catch (const std::exception& error) {
      return arrow::Status::Invalid(error.what());
    }
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  Next next_;
};

std::vector<StoredColumn> columns_of(const arrow::Schema& schema) {
  std::vector<StoredColumn> columns;
  for (const auto& field : schema.fields()) {
    const arrow::Type::type type = field->type()->id();
    columns.push_back({field->name(), arrow::is_numeric(type) || arrow::is_decimal(type),
                       arrow::is_integer(type)});
  }
  return columns;
}

std::optional<double> least_in(const parquet::FileMetaData& metadata, int column) {
  if (metadata.num_row_groups() == 0 || column < 0) return std::nullopt;
  const auto statistics = metadata.RowGroup(0)->ColumnChunk(column)->statistics();
  if (!statistics || !statistics->HasMinMax()) return std::nullopt;
  switch (statistics->physical_type()) {
    case parquet::Type::INT32:
      return static_cast<const parquet::Int32Statistics&>(*statistics).min();
    case parquet::Type::INT64:
      return static_cast<const parquet::Int64Statistics&>(*statistics).min();
    case parquet::Type::DOUBLE:
      return static_cast<const parquet::DoubleStatistics&>(*statistics).min();
    default:
      return std::nullopt;
  }
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

// Arrow's own pool would keep what is freed, and its threads would not survive a fork.
arrow::Result<Batches> open_parquet(const Input& input, const ArrowFile& file) {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.Open(input, parquet::ReaderProperties(arrow::system_memory_pool())));
  ARROW_ASSIGN_OR_RAISE(
      const std::shared_ptr<parquet::arrow::FileReader> reader,
      builder.memory_pool(arrow::system_memory_pool())->properties(properties)->Build());
  const auto metadata = reader->parquet_reader()->metadata();
  const auto& fields = reader->manifest().schema_fields;
  arrow::FieldVector top_fields;
  for (const auto& field : fields) top_fields.push_back(field.field);
  std::vector<StoredColumn> columns = columns_of(arrow::Schema(top_fields));
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i].least = least_in(*metadata, fields[i].column_index);

  const std::vector<bool> chosen = file.choose(columns, metadata->num_rows());
  std::vector<int> leaves;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) add_leaves(fields[i], leaves);
  }
  std::vector<int> groups(metadata->num_row_groups());
  std::iota(groups.begin(), groups.end(), 0);
  ARROW_ASSIGN_OR_RAISE(const Batches batches, reader->GetRecordBatchReader(groups, leaves));
  const auto both = std::make_shared<std::pair<decltype(reader), Batches>>(reader, batches);
  return std::make_shared<CheckedBatches>(batches->schema(),
                                          [both] { return both->second->Next(); });
}

arrow::Result<Batches> open_ipc(const Input& input) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.memory_pool = arrow::system_memory_pool();
  ARROW_ASSIGN_OR_RAISE(const auto start, input->Read(1));
  ARROW_RETURN_NOT_OK(input->Seek(0));
  if (start->ToString() != "A") {
    ARROW_ASSIGN_OR_RAISE(const Batches batches,
                          arrow::ipc::RecordBatchStreamReader::Open(input, options));
    return std::make_shared<CheckedBatches>(batches->schema(),
                                            [batches] { return batches->Next(); });
  }
  ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::ipc::RecordBatchFileReader::Open(input, options));
  return std::make_shared<CheckedBatches>(reader->schema(), [reader, done = 0]() mutable {
    return done < reader->num_record_batches() ? reader->ReadRecordBatch(done++)
                                               : std::shared_ptr<arrow::RecordBatch>();
  });
}

arrow::Status open(ArrowFile& file, ArrowArrayStream& stream) {
  Input input =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(file.content)));
  if (!file.path.empty()) {
    ARROW_ASSIGN_OR_RAISE(input,
                          arrow::io::ReadableFile::Open(file.path, arrow::system_memory_pool()));
  }
  ARROW_ASSIGN_OR_RAISE(const Batches batches,
                        file.is_parquet ? open_parquet(input, file) : open_ipc(input));
  return arrow::ExportRecordBatchReader(batches, &stream);
}

}  // namespace

void kalta_open_arrow_file(ArrowFile& file, ArrowArrayStream& stream, std::string& failure) {
  try {
    if (const arrow::Status status = open(file, stream); !status.ok())
      failure = status.CodeAsString() + ": " + status.message();
  } catch (const parquet::ParquetException& error) {
    failure = error.what();
  }
}

}  // namespace kalta::tables
