#include "model/log/lone_dump.h"

#include "io/file.h"
#include "model/log/dump_header.h"
#include "model/log/log_lines.h"
#include "model/sniff/joined.h"
#include "model/sniff/sniff.h"

// Where the text below the file's one header begins; 0 if anything else comes first, or a second
// header follows. MLIR's header is a comment, so *is_comment says that it may stay.
static uint64_t find_body(const Blob *log, bool *is_comment, Warnings *warnings) {
  LogLines lines = {.blob = log, .warnings = warnings};
  uint64_t body = 0;
  for (const LogLine *line; (line = log_lines_next(&lines));) {
    DumpHeader header;
    bool is_header = dump_header_parse(line->text, &header);
    if (body ? !is_header : !line->text.len)
      continue;
    if (body || !is_header || header.column || header.glued || header.kind == DUMP_FAILED) {
      body = 0;
      break;
    }
    body = line->end;
    *is_comment = !str_starts(line->text, S("*"));
  }
  log_lines_free(&lines);
  return body;
}

void lone_dump_to_kernel(Model *model, Warnings *warnings) {
  if (model->logs.count != 1 || model->logs.items[0].length > BLOB_MAX_BYTES)
    return;
  const Blob *log = &model->logs.items[0];
  bool is_comment = false;
  uint64_t begin = find_body(log, &is_comment, warnings);
  if (!begin)
    return;
  Arena scratch = {0};
  Blob body = blob_part(log, begin, log->length);
  Str text = blob_load(&scratch, &body, warnings);
  Content content = sniff(&scratch, text);
  if (content.kind == CONTENT_STAGE && !content.after_other_text &&
      joined_parts(&scratch, text).count == 1) {
    Kernel kernel = content_kernel(&model->arena, content, is_comment ? *log : body);
    kernel.origin = str_of(log->path);
    kernel.name = str_or(kernel.name, arena_str(&model->arena, path_stem(kernel.origin)));
    model_add_kernel(model, &kernel);
    model->logs.count = 0;
  }
  arena_free(&scratch);
}
