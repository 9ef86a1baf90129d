#include "ir/llvm.h"
#include "model/log/scan.h"

// No program is likely to print one of these after a module.
static bool resumes_module(Str line) {
  return str_starts(line, S("; Function Attrs")) || str_starts(line, S("define ")) ||
         str_starts(line, S("declare ")) || str_starts(line, S("attributes #")) ||
         str_starts(line, S("target ")) || str_starts(line, S("source_filename =")) ||
         ((str_starts(line, S("!")) || str_starts(line, S("@"))) && str_contains(line, S(" = ")));
}

// `begin` takes in the comment that lists its attributes.
static bool read_llvm_function(Scanner *s, const LogLine *line, uint64_t begin) {
  scan_open_unit(s, begin, 0, S("func"), llvm_function_name(line->text));
  scan_note_kernel(s, !str_starts(line->text, S("define internal ")) &&
                          !str_starts(line->text, S("define linkonce")));
  while ((line = scan_next_body_line(s))) {
    s->is_torn |= str_starts(line->text, S(" ")) && !str_starts(line->text, S("  "));
    if (dump_line_intrudes(DIFF_LLVM, line->text)) {
      s->is_torn |= str_contains(line->text, S("!dbg !"));
      scan_note_intruder(s, line);
      continue;
    }
    scan_keep(s, line);
    if (str_eq(line->text, S("}"))) {
      scan_close_unit(s);
      return true;
    }
  }
  return false;
}

// A loop or a region prints as its blocks, with no function around them.
static bool begins_blocks(Str line) {
  return str_starts(line, S("; Preheader:")) || str_starts(line, S("; Loop:")) ||
         str_starts(line, S("  ")) || llvm_is_label_line(line);
}

static void read_llvm_loop(Scanner *s, const LogLine *line) {
  scan_open_unit(s, line->begin, 0, S("loop"), s->dump->header.symbol);
  for (; line; line = scan_next_line(s)) {
    Str label = str_before(line->text, ' ');
    if (label.len && label.ptr[0] != ';' && !str_ends(label, S(":"))) {
      s->lines.repeat = true;
      break;
    }
    scan_keep(s, line);
  }
  scan_close_unit(s);
}

void scan_llvm(Scanner *s) {
  uint64_t function_begin = s->begin;
  const LogLine *line;
  while ((line = scan_next_line(s))) {
    Str text = line->text;
    if (!s->depth && begins_blocks(text)) {
      read_llvm_loop(s, line);
      return;
    }
    if (!llvm_is_module_line(text)) {
      if (scan_skip_intruders(s, resumes_module))
        continue;
      break;
    }
    if (!s->depth && (str_starts(text, S("; ModuleID")) || str_starts(text, S("source_filename"))))
      scan_open_unit(s, s->begin, 0, S("module"), (Str){0});
    if (text.len)
      scan_keep(s, line);
    bool is_comment = str_starts(text, S(";")); // `text` lasts only until the next line is read
    if (str_starts(text, S("define "))) {
      s->dump->is_cut = !read_llvm_function(s, line, function_begin);
      if (s->dump->is_cut || !s->depth)
        return;
    }
    if (!is_comment)
      function_begin = s->lines.line.end;
  }
  if (s->depth)
    scan_close_unit(s);
  else
    s->dump->is_cut = !line && !s->lines.repeat;
}

void scan_machine_code(Scanner *s) {
  const LogLine *line = scan_next_line(s);
  Str name = line ? machine_function_name(line->text) : (Str){0};
  if (!name.len) {
    s->dump->is_cut = !line && !s->lines.repeat;
    s->lines.repeat |= line != NULL;
    return;
  }
  scan_open_unit(s, line->begin, 0, S("machine.func"), name);
  scan_note_kernel(s, true);
  do
    scan_keep(s, line);
  while (!str_starts(line->text, S("# End machine code")) && (line = scan_next_line(s)));
  s->dump->is_cut = !line;
  scan_close_unit(s);
}
