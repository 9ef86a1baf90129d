#include "cli/layout_input.h"

#include "cli/caret.h"
#include "ir/mlir_lexer.h"
#include "ir/mlir_read.h"
#include "model/sniff/option_text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define fail(cli, ...) (cli_note(cli, __VA_ARGS__), false)

static bool is_within(Str part, Str whole) {
  uintptr_t at = (uintptr_t)part.ptr, start = (uintptr_t)whole.ptr;
  return part.ptr && whole.ptr && at >= start && at <= start + whole.len;
}

// The fault is in `text`, which `option` gave, in the file, or else in the tensor's shape.
static void print_error(const LayoutInput *input, const char *option, Str text, LayoutError error) {
  Cli *cli = input->cli;
  if (input->file && is_within(error.at, input->file->text))
    print_caret(cli, cli_text(cli, "input").ptr, input->file->text, error.at, error.message);
  else if (is_within(error.at, text))
    print_caret(cli, option, text, error.at, error.message);
  else
    print_caret(cli, "-t", input->tensor_text,
                str_between(str_after(input->tensor_text, S("<")).ptr,
                            input->tensor.element.ptr - (input->tensor.rank > 0)),
                error.message);
}

static bool is_element_type(Str text) {
  static const Str prefixes[] = {S_INIT("i"), S_INIT("si"), S_INIT("ui"),
                                 S_INIT("f"), S_INIT("bf"), S_INIT("tf")};
  if (str_eq(text, S("index")) || str_starts(text, S("!")) || str_starts(text, S("complex<")))
    return true;
  Str letters = str_take_while(&text, char_is_lower);
  bool has_width = str_take_while(&text, char_is_digit).len > 0;
  if (str_eq(letters, S("f")) && str_starts(text, S("E")))
    str_take_while(&text, char_is_word);
  return str_is_any(letters, prefixes, COUNT_OF(prefixes)) && has_width && !text.len;
}

static bool is_one_bracketed_type(Str text) {
  MlirLexer lexer = mlir_lexer(text);
  mlir_next(&lexer);
  return mlir_skip_punct(&lexer, '<') && mlir_skip_brackets(&lexer) &&
         mlir_next(&lexer).kind == TOK_END;
}

static bool read_tensor(LayoutInput *input) {
  Cli *cli = input->cli;
  Str text = input->tensor_text = cli_text(cli, "tensor");
  if (!text.len)
    return fail(cli, "Must specify the tensor type argument");
  input->tensor = mlir_parse_type(NULL, text);
  bool is_shaped = input->tensor.kind != TYPE_SCALAR;
  if (!is_element_type(input->tensor.element) || (is_shaped && !is_one_bracketed_type(text)))
    return fail(cli, "Fail to parse the tensor type argument: %s", text.ptr);
  // A shared layout is only ever seen in a memdesc, so that is the type that users copy.
  return str_starts(str_trim(text), S("tensor<")) || input->tensor.kind == TYPE_MEMDESC ||
         fail(cli, "Invalid tensor type argument: %s", text.ptr);
}

// Whether it is some other attribute, and not a layout with a mistake in it.
static bool is_other_attribute(const LayoutInput *input, Str text) {
  static const Str starts[] = {S_INIT("loc("),
                               S_INIT("affine_map<"),
                               S_INIT("dense<"),
                               S_INIT("\""),
                               S_INIT("["),
                               S_INIT("{"),
                               S_INIT("#ttg.shared_memory"),
                               S_INIT("#triton_gpu.shared_memory"),
                               S_INIT("#ttng.tensor_memory")};
  text = str_trim(text);
  if (!text.ptr || layout_attr_is_known(input->file, text))
    return false;
  if (input->file && (mlir_alias(input->file, text) || is_within(text, input->file->text)))
    return true;
  return str_starts_any(text, starts, COUNT_OF(starts)) || (text.len && char_is_digit(text.ptr[0]));
}

// A pass log, or a file of several modules, defines one name many times.
static void warn_if_redefined(const LayoutInput *input, Str name) {
  const MlirAlias *chosen = input->file ? mlir_alias(input->file, str_trim(name)) : NULL;
  if (!chosen)
    return;
  VEC_EACH (const MlirAlias, other, &input->file->aliases)
    if (str_eq(other->name, chosen->name) && !str_eq(other->value, chosen->value)) {
      warn(&input->cli->warnings, "%s:%u: took this %.*s; line %u defines another",
           cli_text(input->cli, "input").ptr, chosen->line, STR_ARG(chosen->name), other->line);
      return;
    }
}

static bool parse_layout(LayoutInput *input, const char *option, Str text, NamedLayout *named) {
  Cli *cli = input->cli;
  LayoutError error;
  if (is_other_attribute(input, text))
    return fail(cli, "Unsupported tensor layout attribute: %.*s",
                STR_ARG(input->file ? mlir_resolve(input->file, text) : text));
  named->attr = layout_attr_parse(&cli->arena, input->file, text, &error);
  if (named->attr) {
    named->text = layout_attr_text(&cli->arena, named->attr);
    return true;
  }
  print_error(input, option, text, error);
  if (named->name.len)
    return fail(cli, "Fail to parse the input file: %s", cli_text(cli, "input").ptr);
  return fail(cli, "Invalid layout attribute: %.*s", STR_ARG(text));
}

static bool build(const LayoutInput *input, NamedLayout *named, LayoutError *error) {
  // Registers hold the part of a buffer that its type names, and not the whole allocation.
  MlirType type = input->tensor;
  if (layout_attr_storage(named->attr) == IN_REGISTERS)
    type.kind = TYPE_TENSOR;
  return layout_of_type(&input->cli->arena, named->attr, &type, release_rules(input->release),
                        &named->layout, error);
}

static bool read_layout(LayoutInput *input, const char *option, Str text, NamedLayout *named) {
  LayoutError error;
  if (!parse_layout(input, option, text, named))
    return false;
  warn_if_redefined(input, text);
  if (build(input, named, &error))
    return true;
  print_error(input, option, text, error);
  return fail(input->cli, "Cannot lay out %s as %.*s", input->tensor_text.ptr,
              STR_ARG(named->name.len ? named->name : named->text));
}

static bool add_subject(LayoutInput *input, const char *option, Str name, Str text) {
  NamedLayout named = {.name = name};
  if (!read_layout(input, option, text, &named))
    return false;
  VEC_PUSH(&input->cli->arena, &input->subjects, named);
  return true;
}

static bool add_named_aliases(LayoutInput *input) {
  Cli *cli = input->cli;
  StrVec lists = cli_list(cli, "alias-names");
  VEC_EACH (Str, list, &lists)
    for (Str rest = *list, name; str_next(&rest, ',', &name); input->named++) {
      Str key =
          arena_printf(&cli->arena, "%s%.*s", str_starts(name, S("#")) ? "" : "#", STR_ARG(name));
      const MlirAlias *alias = mlir_alias(input->file, key);
      if (!alias)
        return fail(cli, "Can't find the layout attribute: %.*s", STR_ARG(name));
      warn_if_redefined(input, key);
      if (!add_subject(input, "-i", alias->name, alias->value))
        return false;
    }
  return true;
}

// A real kernel has layouts of several ranks, so one that does not suit the tensor is only a
// warning.
static bool add_all_aliases(LayoutInput *input) {
  Cli *cli = input->cli;
  const MlirAlias *unsuited = NULL;
  Interner seen = {0};
  VEC_EACH (const MlirAlias, alias, &input->file->aliases) {
    NamedLayout named = {.name = alias->name};
    LayoutError error;
    if (!layout_attr_is_known(input->file, alias->value))
      continue;
    if (!parse_layout(input, "-i", alias->value, &named))
      return false;
    Str definition = arena_printf(&cli->arena, "%.*s=%s", STR_ARG(named.name), named.text.ptr);
    if (!intern_is_new(&cli->arena, &seen, definition))
      continue;
    if (build(input, &named, &error)) {
      VEC_PUSH(&cli->arena, &input->subjects, named);
      continue;
    }
    unsuited = unsuited ? unsuited : alias;
    warn(&cli->warnings, "%s:%u: passed over %.*s: %s", cli_text(cli, "input").ptr, alias->line,
         STR_ARG(alias->name), error.message.ptr);
  }
  if (!seen.texts.count)
    warn(&cli->warnings, "%s defines no layout", cli_text(cli, "input").ptr);
  if (input->subjects.count || !unsuited)
    return true;
  warnings_free(&cli->warnings);
  return add_subject(input, "-i", unsuited->name, unsuited->value);
}

// The parser takes any words for an op of an unknown dialect, but a real op's name has a dot.
static bool is_mlir(const MlirModule *module) {
  if (module->aliases.count)
    return true;
  const MlirOp *first = module->ops.count ? module->ops.items : NULL;
  return !module->errors.count &&
         (!first || str_contains(first->name, S(".")) || first->kind == OP_MODULE);
}

static bool open_file(LayoutInput *input, const char *path) {
  Cli *cli = input->cli;
  struct stat status;
  if (strcmp(path, "-") != 0) {
    if (access(path, R_OK) != 0 || stat(path, &status) != 0)
      return fail(cli, "Could not open input file: %s", strerror(errno));
    if (S_ISDIR(status.st_mode))
      return fail(cli, "Could not open input file: %s", strerror(EISDIR));
  }
  Str text = option_text_load(&cli->arena, path, &cli->warnings);
  input->file = text.ptr ? mlir_read(&cli->arena, text) : NULL;
  if (!input->file)
    return fail(cli, "Fail to parse the input file: %s", path);
  bool is_usable = is_mlir(input->file);
  VEC_EACH (const MlirError, error, &input->file->errors)
    if (is_usable)
      warn(&cli->warnings, "%s:%u:%u: %s", path, error->line, error->column, error->message);
    else if (error == input->file->errors.items)
      cli_note(cli, "%s:%u:%u: error: %s", path, error->line, error->column, error->message);
  return is_usable || fail(cli, "Fail to parse the input file: %s", path);
}

// The attribute of a pasted line such as `#blocked = #ttg.blocked<...>`. Other text stays as it is.
static Str without_alias_name(Str text) {
  Str rest = str_trim_left(text);
  if (!str_eat(&rest, S("#")) || !str_take_while(&rest, char_is_word).len)
    return text;
  rest = str_trim_left(rest);
  return str_eat(&rest, S("=")) ? str_trim_left(rest) : text;
}

bool layout_input_read(LayoutInput *input) {
  Cli *cli = input->cli;
  if (!read_tensor(input))
    return false;
  Str path = cli_text(cli, "input"), text = without_alias_name(cli_text(cli, "layout"));
  if (path.len && !open_file(input, path.ptr))
    return false;
  // A type copied out of the IR brings its own layout. A question is about the layout that was
  // given, and the file then only lends its aliases.
  Str given = text.len ? text : input->tensor.encoding;
  bool by_name = path.len && cli_flag(cli, "alias-names");
  bool all_of_file = path.len && !by_name && !(input->has_question && given.len);
  if ((by_name && !add_named_aliases(input)) || (all_of_file && !add_all_aliases(input)))
    return false;
  if (!given.len || (!text.len && (by_name || all_of_file)))
    return true;
  return add_subject(input, text.len ? "-l" : "-t", (Str){0}, given);
}

bool layout_input_option(LayoutInput *input, const char *option, Storage storage,
                         const NamedLayout **result) {
  Cli *cli = input->cli;
  Str text = without_alias_name(cli_text(cli, option));
  if (!text.ptr)
    return true;
  NamedLayout *named = ARENA_NEW(&cli->arena, NamedLayout, 1);
  *result = named;
  if (!read_layout(input, arena_printf(&cli->arena, "--%s", option).ptr, text, named))
    return false;
  return named->layout.storage == storage ||
         fail(cli, "--%s takes a %s layout, not %s", option,
              storage == IN_REGISTERS ? "distributed" : "shared", named->text.ptr);
}
