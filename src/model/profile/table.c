#include "model/profile/table.h"

#include "io/csv.h"
#include "io/lines.h"
#include "io/text.h"

// How far ahead to look for a number that shows the decimal mark.
enum { LOOK_AHEAD = 128 << 10 };
// Where a header may be, although an editor has respelled its titles.
enum { FIRST_LINES = 4, SHORT_LINE = 2 << 10 };

static const struct {
  const char *tool;
  Vendor vendor;
  TimingKind kind;
  void (*row)(CsvTable *table);
  void (*end)(CsvTable *table); // may be NULL
} formats[] = {
    [TABLE_NCU_DETAILS] = {"Nsight Compute", VENDOR_NVIDIA, TIMING_ISOLATED, ncu_details_row,
                           ncu_details_end},
    [TABLE_NCU_RAW] = {"Nsight Compute", VENDOR_NVIDIA, TIMING_ISOLATED, ncu_raw_row},
    [TABLE_NSYS_TRACE] = {"Nsight Systems", VENDOR_NVIDIA, TIMING_TIMELINE, nsys_trace_row},
    [TABLE_NSYS_SUMS] = {"Nsight Systems", VENDOR_NVIDIA, TIMING_TOTALS, nsys_sums_row},
    [TABLE_ROCPROF_TRACE] = {"rocprofv3", VENDOR_AMD, TIMING_TIMELINE, rocprof_trace_row},
    [TABLE_ROCPROF_COUNTERS] = {"rocprofv3", VENDOR_AMD, TIMING_ISOLATED, rocprof_counters_row},
    [TABLE_ROCPROF_STATS] = {"rocprofv3", VENDOR_AMD, TIMING_TOTALS, rocprof_stats_row,
                             rocprof_stats_end},
    [TABLE_ROCPROF_AGENTS] = {"rocprofv3", VENDOR_AMD, TIMING_TOTALS, rocprof_agents_row},
};

// A line may end in a CR alone.
static bool next_row(Str *rest, Str *row) {
  size_t length = 0;
  while (length < rest->len && rest->ptr[length] != '\n' && rest->ptr[length] != '\r')
    length++;
  *row = str_head(*rest, length);
  bool exists = rest->len > 0;
  *rest = str_drop(*rest, length);
  str_eat(rest, S("\r"));
  str_eat(rest, S("\n"));
  return exists;
}

static Str cleaned(Arena *scratch, Str row) {
  return text_has_controls(row) ? text_clean_copy(scratch, row) : text_untag(row);
}

static Header header_in(Arena *scratch, Str row, uint64_t number) {
  return (number <= FIRST_LINES && row.len < SHORT_LINE) || header_may_be_in(row)
             ? header_read(scratch, cleaned(scratch, row))
             : (Header){0};
}

bool profile_is_table(Arena *scratch, Str head) {
  uint64_t lines = header_may_be_in(head) ? UINT64_MAX : FIRST_LINES, number = 0;
  for (Str row; number++ < lines && next_row(&head, &row);)
    if (header_in(scratch, row, number).kind)
      return true;
  return false;
}

// A compute capability is "9.0" in every locale.
static char find_decimal_mark(CsvTable *table, Str ahead) {
  Arena *scratch = &table->reader->scratch;
  bool has_point = false, has_comma = false;
  // A row that ends where `ahead` does may be cut.
  const char *end = str_end(ahead);
  for (Str row; next_row(&ahead, &row) && str_end(row) != end; arena_reset(scratch)) {
    StrVec fields = csv_split(scratch, cleaned(scratch, row), table->header.delimiter).fields;
    for (uint32_t i = 0; fields.count >= table->header.needed && i < fields.count; i++) {
      Number number = number_read(fields.items[i], 0);
      bool tells = !number.is_ambiguous && i != table->header.at[COLUMN_CAPABILITY];
      has_point |= tells && number.mark == '.';
      has_comma |= tells && number.mark == ',';
    }
  }
  return (char)(has_point == has_comma ? 0 : has_point ? '.' : ',');
}

static void end_table(CsvTable *table) {
  if (table->header.kind && formats[table->header.kind].end)
    formats[table->header.kind].end(table);
  table->header.kind = TABLE_NONE;
}

// A header that comes again, as where files were joined, goes on with the same launches.
static void begin_table(CsvTable *table, Header header, Str ahead) {
  ProfileReader *reader = table->reader;
  bool goes_on = header.kind == table->header.kind;
  if (!goes_on) {
    end_table(table);
    reader_begin(reader, formats[header.kind].tool, formats[header.kind].kind);
    reader->timings->device.gpu.vendor = formats[header.kind].vendor;
    table->state = NULL;
  }
  for (Column column = 0; column < COLUMN_COUNT; column++)
    header.units[column] = header.units[column].len ? arena_str(&reader->work, header.units[column])
                           : goes_on                ? table->header.units[column]
                                                    : (Str){0};
  table->header = header;
  if (!goes_on)
    table->decimal_mark = find_decimal_mark(table, str_head(ahead, LOOK_AHEAD));
}

// `nsys stats` prints one report after another, and the next may have as many columns.
static bool begins_other_report(const CsvTable *table) {
  if (table->header.kind != TABLE_NSYS_SUMS && table->header.kind != TABLE_NSYS_TRACE)
    return false;
  bool has_unit = false;
  VEC_EACH (const Str, field, &table->fields) {
    if (number_read(*field, 0).is_number)
      return false;
    has_unit |= str_ends(*field, S(")"));
  }
  return has_unit && table->fields.count > 2;
}

// What has under half of the fields, and no quote before it, is the program's own output.
static void read_row(CsvTable *table, Str text, bool is_last) {
  const Header *header = &table->header;
  CsvRow row = csv_split(&table->reader->scratch, text, header->delimiter);
  table->fields = row.fields;
  uint32_t filled = row.fields.count;
  while (filled && !row.fields.items[filled - 1].len)
    filled--;
  bool is_data = str_starts(text, S("\"")) || 2 * filled > header->needed ||
                 (is_last && char_is_digit(text.ptr[0]));
  if (begins_other_report(table))
    end_table(table);
  else if (!is_data || (!filled && !row.is_broken))
    return;
  else if (row.fields.count >= header->needed && filled <= header->width)
    formats[header->kind].row(table);
  else if (is_last)
    reader_fault(table->reader, table->line,
                 "the file is cut off here; the times are of the launches before it");
  else if (row.is_broken)
    reader_fault(table->reader, table->line, "skipped a row whose quotes do not pair up");
  else
    reader_fault(table->reader, table->line, "skipped a row of %u fields, where the header has %u",
                 row.fields.count, header->width);
}

void read_tables(ProfileReader *reader) {
  CsvTable table = {reader};
  for (Line line;
       lines_next(reader->stream, &line) && progress_read(reader->progress, line.text.len);) {
    table.line += !line.text.len;
    for (Str rest = line.text, row; next_row(&rest, &row);) {
      arena_reset(&reader->scratch);
      Header header = header_in(&reader->scratch, row, ++table.line);
      Str text = cleaned(&reader->scratch, row);
      if (header.kind)
        begin_table(&table, header, rest.len ? rest : lines_ahead(reader->stream));
      else if (table.header.kind && text.len)
        read_row(&table, text, !line.has_newline && !rest.len);
    }
  }
  end_table(&table);
}
