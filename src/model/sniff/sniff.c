#include "model/sniff/sniff.h"

#include "io/elf.h"
#include "io/text.h"
#include "ir/gpu_binary.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"
#include "ir/mlir_prose.h"
#include "ir/mlir_read.h"
#include "ir/mlir_shape.h"
#include "ir/mlir_type.h"
#include "ir/ops.h"
#include "model/sniff/signs.h"

// Bitcode is also what every GPU library ships, and CLP's magic is too short to be sure of.
static const struct {
  Str magic;
  ContentKind kind;
  const char *advice;
} unsupported[] = {
    {S_INIT("7z\xbc\xaf\x27\x1c"), CONTENT_UNSUPPORTED,
     "is a 7z archive; unpack it, or use zip or tar"},
    {S_INIT("Rar!\x1a\x07"), CONTENT_UNSUPPORTED, "is a RAR archive; unpack it, or use zip or tar"},
    {S_INIT("\x04\x22\x4d\x18"), CONTENT_UNSUPPORTED,
     "is compressed with LZ4; unpack it, or use zstd"},
    {S_INIT("ML\xefR"), CONTENT_UNSUPPORTED,
     "is MLIR bytecode; print it as text with the opt tool that wrote it"},
    {S_INIT("\xfd\x2f"), CONTENT_OTHER,
     "is a CLP archive; trace with TRITON_TRACE_COMPRESSION=gzip or zstd"},
    {S_INIT("BC\xc0\xde"), CONTENT_OTHER, "is LLVM bitcode; print it as text with llvm-dis"},
    {S_INIT("NVR\0"), CONTENT_OTHER,
     "is a report of Nsight Compute; print it with `ncu --csv --import`"},
    {S_INIT("NVIDIA Tegra Profiler Report"), CONTENT_OTHER,
     "is a report of Nsight Systems; print it with `nsys stats -r cuda_gpu_trace -f csv`"},
    {S_INIT("SQLite format 3\0"), CONTENT_OTHER,
     "is a database; if it is a profiler's, export it with `rocpd2csv -i` or `nsys stats -f csv`"},
};

#define LACKS_HEAD "begins in the middle of a function; its head may be cut off"

// An op with no result and no symbol looks like any dotted word, unless an attribute of its dialect
// follows.
static bool is_op_of_used_dialect(Arena *arena, Str line, Str rest) {
  Str dialect = str_take_while(&line, char_is_word);
  return dialect.len && str_starts(line, S(".")) &&
         str_contains(rest, arena_printf(arena, "#%.*s.", STR_ARG(dialect)));
}

// Returns false for a value that is given by an alias or in hex.
static bool read_module_attribute(Arena *arena, Content *content, Str name, MlirLexer after) {
  Figure *count = str_eq(name, S("num-warps"))  ? &content->num_warps
                  : str_eq(name, S("num-ctas")) ? &content->num_ctas
                                                : NULL;
  if ((!count && !str_eq(name, S("target"))) || !mlir_is_punct(mlir_next(&after), '='))
    return true;
  Str value = mlir_unquote(arena, mlir_next(&after).text);
  if (count)
    *count = figure_or(mlir_attr_int(value), *count);
  else
    content->target = gpu_or(gpu_parse(arena, value), content->target);
  return !str_starts(value, S("#")) && !str_starts(value, S("0x"));
}

// The dialect in a token such as `tt.load`, `#ttg.blocked` or `"ttg.num-warps"`.
static DialectName dialect_of(Arena *arena, MlirToken token, MlirLexer after) {
  if (token.kind == TOK_ATTR || token.kind == TOK_TYPE)
    return dialect_split(str_drop(token.text, 1));
  bool is_name = token.kind == TOK_IDENT ||
                 (token.kind == TOK_STRING && !mlir_is_punct(mlir_peek(after), ':'));
  return is_name ? dialect_split(mlir_unquote(arena, token.text)) : (DialectName){0};
}

// The name of a function that is not private, given the text after the op's name.
static Str function_name(Arena *arena, MlirLexer after) {
  MlirToken token = mlir_next(&after);
  if (mlir_is_word(token, S("public")))
    token = mlir_next(&after);
  if (token.kind == TOK_SYMBOL)
    return mlir_unquote(arena, str_drop(token.text, 1));
  Str line = str_before(str_between(after.at, after.end), '\n');
  Str name = str_before(str_after(line, S("sym_name = \"")), '"');
  return str_contains(line, S("sym_visibility = \"private\"")) ? (Str){0} : name;
}

static bool may_begin_op(MlirToken token, MlirLexer after) {
  return mlir_is_word(token, S("module")) ||
         (token.starts_line && mlir_surely_begins_op(token, after)) ||
         (token.kind == TOK_IDENT && dialect_split(token.text).dialect.len &&
          (token.starts_line || op_kind(token.text) != OP_UNKNOWN));
}

// Whether the first tensor that an op computes has a layout; unknown if `body` shows none.
static Figure first_tensor_has_layout(Str body) {
  MlirLexer lexer = mlir_lexer(body);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    const char *start = token.text.ptr;
    bool is_tensor = mlir_is_word(token, S("tensor"));
    if (is_tensor)
      token = mlir_next(&lexer);
    bool is_closed = (mlir_is_punct(token, '<') ||
                      (mlir_is_punct(token, '{') && !mlir_opens_region(lexer, token))) &&
                     mlir_skip_brackets(&lexer);
    if (is_tensor && is_closed)
      return figure_of(mlir_parse_type(NULL, str_between(start, lexer.at)).encoding.len > 0);
  }
  return (Figure){0};
}

// Reads up to the end of the first function's header, by when layouts and target have been named.
// *is_plain becomes false as read_module_attribute says.
static Content describe_mlir(Arena *arena, Str text, bool *is_plain) {
  Content content = {.kind = CONTENT_STAGE, .stage = STAGE_MLIR};
  bool has_triton = false, has_layouts = false, is_lowered = false, has_ops = false;
  size_t braces = 0;
  MlirLexer lexer = mlir_lexer(text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    if (token.starts_line && content.name.len && (has_triton || has_layouts))
      break;
    has_ops = has_ops || may_begin_op(token, lexer);
    braces += mlir_is_punct(token, '{');
    if (mlir_is_punct(token, '}') && braces)
      braces--;
    else if (mlir_is_punct(token, '}') && token.starts_line && !content.name.len)
      content.advice = LACKS_HEAD;
    DialectName name = dialect_of(arena, token, lexer);
    if (!name.dialect.len)
      continue;
    has_triton |= str_eq(name.dialect, S("tt"));
    if (str_eq(name.dialect, S("ttg"))) {
      has_layouts = true;
      *is_plain &= read_module_attribute(arena, &content, name.rest, lexer);
    }
    if (str_eq(name.dialect, S("ttig")))
      content.target = gpu_or(content.target, gpu_parse(arena, S("xpu")));
    if (str_eq(name.rest, S("func")) && !content.name.len) {
      content.name = function_name(arena, lexer);
      is_lowered = str_eq(name.dialect, S("llvm"));
    }
  }
  if (!has_ops)
    content.advice = "holds only aliases, and no module; it may be cut short";
  if (is_lowered || !(has_layouts || has_triton))
    return content;
  // TLX writes ops on shared memory into its TTIR, whose tensors have no layouts yet.
  Figure laid_out =
      has_layouts ? first_tensor_has_layout(str_between(lexer.at, lexer.end)) : figure_of(0);
  content.stage = laid_out.known && !laid_out.value ? STAGE_TTIR : STAGE_TTGIR;
  content.may_be_either = has_layouts && !laid_out.value;
  return content;
}

static bool is_symbol_char(char c) {
  return char_is_word(c) || c == '$' || (unsigned char)c >= 0x80;
}

static Str symbol_after(Str text, Str marker) {
  Str rest = str_trim_left(str_after(text, marker));
  str_eat(&rest, S("\""));
  return str_take_while(&rest, is_symbol_char);
}

static void describe_llvm(Content *content, Str text) {
  static const struct {
    Str sign;
    Vendor vendor;
  } vendors[] = {
      {S_INIT(" amdgpu_kernel "), VENDOR_AMD},
      {S_INIT(" ptx_kernel "), VENDOR_NVIDIA},
      {S_INIT(" spir_kernel "), VENDOR_INTEL},
  };
  for (Str rest = text, line; str_next_line(&rest, &line);) {
    line = str_trim_left(line);
    if (!str_starts(line, S("define ")) || str_starts(line, S("define internal ")))
      continue;
    content->name = symbol_after(line, S("@"));
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
      if (str_contains(str_before(line, '@'), vendors[i].sign))
        content->target.vendor = vendors[i].vendor;
    break;
  }
  if (!content->target.vendor && str_contains(text, S("@llvm.nvvm.")))
    content->target.vendor = VENDOR_NVIDIA; // before Triton 3.3, a kernel has no calling convention
}

static void describe_assembly(Arena *arena, Content *content, Str text) {
  Str arch;
  if (content->stage == STAGE_AMDGCN) {
    arch = amdgcn_processor(str_before(str_after(text, S(".amdgcn_target")), '\n'));
    content->name = symbol_after(text, S(".globl"));
    if (!arch.len && !content->name.len && str_contains(text, S(".amdhsa_")))
      content->advice = LACKS_HEAD;
  } else if (content->stage == STAGE_PTX) {
    arch = symbol_after(text, S(".target"));
    content->name = symbol_after(text, S(".entry"));
  } else {
    arch = symbol_after(text, str_contains(text, S("code for")) ? S("code for") : S(".target"));
    if (str_contains(text, S("EF_CUDA_VIRTUAL_SM(")) && !arch.len)
      arch = arena_printf(arena, "sm%.*s", STR_ARG(symbol_after(text, S("(EF_CUDA_SM"))));
    static const Str markers[] = {S_INIT("Function:"), S_INIT("Function :"), S_INIT(".text.")};
    for (size_t i = 0; i < COUNT_OF(markers) && !content->name.len; i++)
      content->name = symbol_after(text, markers[i]);
  }
  Gpu vendor = {.vendor = content->stage == STAGE_AMDGCN ? VENDOR_AMD : VENDOR_NVIDIA};
  content->target = gpu_or(vendor, gpu_parse(arena, arch));
}

// `sign` is where the first line that gave the stage away begins.
static Content describe_stage(Arena *arena, Stage stage, Str text, const char *sign) {
  Content content = {.kind = CONTENT_STAGE, .stage = stage};
  bool is_plain = true;
  if (stage == STAGE_MLIR)
    content = describe_mlir(arena, str_between(sign, str_end(text)), &is_plain);
  else if (stage == STAGE_LLIR)
    describe_llvm(&content, text);
  else
    describe_assembly(arena, &content, text);
  return is_plain ? content : describe_mlir(arena, mlir_read(arena, text)->text, &is_plain);
}

static Content sniff_binary(Arena *arena, const Elf *elf) {
  if (elf->machine != ELF_MACHINE_CUDA && elf->machine != ELF_MACHINE_AMDGPU)
    return (Content){.kind = CONTENT_OTHER};
  bool is_cubin = elf->machine == ELF_MACHINE_CUDA;
  GpuBinary binary = gpu_binary_read(arena, elf->bytes);
  Gpu vendor = {.vendor = is_cubin ? VENDOR_NVIDIA : VENDOR_AMD};
  return (Content){.kind = CONTENT_STAGE,
                   .stage = is_cubin ? STAGE_CUBIN : STAGE_HSACO,
                   .name = arena_str(arena, binary.name),
                   .target = gpu_or(vendor, gpu_parse(arena, binary.arch))};
}

static ContentKind json_kind(Str text) {
  if (sign_of_event(text))
    return CONTENT_TRACE;
  if (str_contains(text, S("\"cell_type\":")) || str_contains(text, S("\"nbformat\":")))
    return CONTENT_NOTEBOOK;
  if (str_contains(text, S("\"child_paths\"")))
    return CONTENT_FILE_LIST;
  bool is_metadata = str_contains(text, S("\"hash\":")) &&
                     str_contains(str_after(text, S("\"target\":")), S("\"backend"));
  return is_metadata ? CONTENT_METADATA : CONTENT_UNKNOWN;
}

static bool has_debug_record(Str text) {
  for (Str line; str_next_line(&text, &line);)
    if (sign_of_debug_record(str_trim_left(line)))
      return true;
  return false;
}

// Python's repr of a trace leaves its double quotes as they are.
static bool is_record(Str line) {
  Literal first;
  return sign_of_event(line) && !(literal_next(&line, &first) && sign_of_event(first.raw));
}

static bool is_alias(Str line) {
  MlirLexer lexer = mlir_lexer(line);
  MlirToken first = mlir_next(&lexer);
  return mlir_begins_alias(first, lexer);
}

static Content sniff_text(Arena *arena, Str text) {
  // A program's own `[torch_xla]: ` line or two before some IR does not make it a debug log.
  enum { SURE_RECORDS = 3 };
  ContentKind json = str_starts(str_trim_left(text), S("{")) ? json_kind(text) : CONTENT_UNKNOWN;
  if (json)
    return (Content){.kind = json};
  bool has_dumps = sign_of_dump(text);
  bool after_other_text = false;
  unsigned records = 0;
  for (Str rest = text, line; str_next_line(&rest, &line);) {
    line = str_trim_left(line);
    Content content = {0};
    Stage stage = sign_of_stage(line);
    if (stage != STAGE_COUNT && mlir_is_caret_line(str_before(rest, '\n')))
      stage = STAGE_COUNT;
    if (stage == STAGE_COUNT && !after_other_text && is_op_of_used_dialect(arena, line, rest))
      stage = STAGE_MLIR;
    records += sign_of_debug_record(line);
    if (stage == STAGE_COUNT && is_record(line))
      content.kind = CONTENT_TRACE;
    else if (records == SURE_RECORDS ||
             (stage != STAGE_COUNT && (has_dumps || (records && has_debug_record(rest)))))
      content.kind = CONTENT_LOG;
    else if (stage != STAGE_COUNT)
      content = describe_stage(arena, stage, text, line.ptr);
    content.after_other_text = after_other_text;
    if (content.kind)
      return content;
    // nvdisasm begins with a `.target`, which does not yet tell its output from PTX.
    after_other_text |= line.len && !str_starts(line, S("//")) && !str_starts(line, S(";")) &&
                        !str_starts(line, S(".target")) && !is_alias(line);
  }
  return (Content){.kind = has_dumps || records ? CONTENT_LOG : CONTENT_UNKNOWN,
                   .after_other_text = true};
}

static Content sniff_pasted(Arena *arena, Str head, Str *text) {
  Pasted pasted = pasted_undo(arena, head, PASTED_STAGES);
  Content content = sniff_text(arena, pasted.text);
  if (content.kind == CONTENT_LOG || (pasted.is_changed && content.kind == CONTENT_TRACE))
    pasted = pasted_undo(arena, head, PASTED_RECORDS);
  content.is_pasted = pasted.is_changed;
  *text = pasted.text;
  return content;
}

// The bytes of a file that is not text.
static Content sniff_bytes(Arena *arena, Str head) {
  Elf elf;
  if (elf_open(&elf, head))
    return sniff_binary(arena, &elf);
  for (size_t i = 0; i < COUNT_OF(unsupported); i++)
    if (str_starts(head, unsupported[i].magic))
      return (Content){.kind = unsupported[i].kind, .advice = unsupported[i].advice};
  // Such as TorchInductor's pickles, which hold copies of its kernels.
  return (Content){.kind = text_is_binary(head) && !sign_of_dump(head) ? CONTENT_OTHER
                                                                       : CONTENT_UNKNOWN};
}

Content sniff_literal(Arena *arena, const Literal *literal, Str *text) {
  // Where pytest shows a long value, it leaves out the middle.
  enum { LONGEST_ABBREVIATION = 260 };
  bool is_elf = str_starts(literal->raw, S("b'\\x7fELF"));
  if ((!is_elf && !(str_contains(literal->raw, S("\\n")) && signs_may_be_in(literal->raw))) ||
      (literal->raw.len <= LONGEST_ABBREVIATION && str_contains(literal->raw, S("..."))))
    return (Content){0};
  *text = literal_decode(arena, literal);
  Content content = is_elf ? sniff_bytes(arena, *text) : sniff_pasted(arena, *text, &(Str){0});
  bool is_whole = content.kind == CONTENT_STAGE ? is_elf || content.name.len
                  : content.kind == CONTENT_LOG ? str_count_char(*text, '\n') > 2
                                                : content.kind == CONTENT_TRACE;
  return is_whole ? content : (Content){0};
}

// A log that merely prints some IR as a literal is still a log.
static Content sniff_literals(Arena *arena, Str text, Content plain) {
  Literal literal;
  for (Str rest = text; literal_next(&rest, &literal);) {
    ContentKind kind = sniff_literal(arena, &literal, &(Str){0}).kind;
    if (kind && (plain.kind != CONTENT_LOG || kind == CONTENT_LOG))
      return (Content){.kind = CONTENT_LITERALS, .after_other_text = true};
  }
  return plain;
}

Content sniff(Arena *arena, Str head) {
  Content content = sniff_bytes(arena, head);
  if (content.kind)
    return content;
  // To JSON, a CR alone is white space.
  if (str_starts(head, S("{\r")) && (content.kind = json_kind(head)) == CONTENT_NOTEBOOK)
    return content;
  // Nearly every file is as the compiler wrote it, which its first line shows.
  Str text = text_clean_copy(arena, head);
  content = sniff_text(arena, text);
  if (content.kind && !content.after_other_text && !pasted_may_begin(head))
    return content;
  content = sniff_pasted(arena, head, &text);
  bool may_hold_literals =
      !content.kind || (content.kind == CONTENT_LOG && content.after_other_text);
  return may_hold_literals && str_contains(text, S("\\n")) ? sniff_literals(arena, text, content)
                                                           : content;
}

Kernel content_kernel(Arena *arena, Content stage, Blob blob) {
  Kernel kernel = {.name = arena_str(arena, stage.name),
                   .target = {stage.target.vendor, arena_str(arena, stage.target.arch)},
                   .num_warps = stage.num_warps,
                   .num_ctas = stage.num_ctas};
  kernel.stages[stage.stage] = blob;
  return kernel;
}
