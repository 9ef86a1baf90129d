#include "model/messages/traceback.h"

#include "base/chars.h"
#include "python/lexer.h"

// A traceback names the file that launched the kernel, and a few around it.
enum { MAX_FILES_SEARCHED = 64 };

static Str function_defined_by(Arena *arena, Str line) {
  const PyToken *token = python_tokens(arena, line);
  return py_is(token, "def") && token[1].kind == PY_NAME ? token[1].text : (Str){0};
}

static const PythonText *text_of_file(TracebackReader *r, uint32_t index) {
  while (r->texts.count <= index) {
    Warnings unused = {0};
    Str text =
        python_find(r->arena, r->python, r->files.texts.items[r->texts.count], "", &unused).text;
    PythonText python = python_text(r->arena, text, 1);
    VEC_PUSH(r->arena, &r->texts, python);
    warnings_free(&unused);
  }
  return &r->texts.items[index];
}

// Whether the excerpt's last line is line `last` of the file.
static bool ends_at(const PythonText *python, uint32_t last, const Excerpt *excerpt) {
  for (uint32_t i = 0; i < excerpt->lines.count; i++)
    if (!str_eq(str_trim(python_line(python, last - i)),
                excerpt->lines.items[excerpt->lines.count - 1 - i]))
      return false;
  return true;
}

// Triton counts lines from the `def`, and names no file. An excerpt that stands in exactly one
// place of the traceback's files gets that place.
static Spot locate(TracebackReader *r, const Excerpt *excerpt) {
  bool has_def = excerpt->line == excerpt->lines.count;
  Spot unplaced = {.text = *VEC_LAST(&excerpt->lines),
                   .function =
                       has_def ? function_defined_by(r->arena, excerpt->lines.items[0]) : (Str){0},
                   .function_line = excerpt->line},
       placed = unplaced;
  unsigned matches = 0;
  for (uint32_t i = 0; r->python && !r->python->disabled && i < r->files.texts.count; i++) {
    const PythonText *python = text_of_file(r, i);
    for (uint32_t last = excerpt->line; last <= python->lines.count; last++) {
      Str head = python_line(python, last + 1 - excerpt->line);
      Str function =
          ends_at(python, last, excerpt) ? function_defined_by(r->arena, head) : (Str){0};
      if (!function.len)
        continue;
      matches++;
      placed.frame = (Frame){r->files.texts.items[i], last, NO_COLUMN};
      placed.function = function;
    }
  }
  return matches == 1 ? placed : unplaced;
}

void traceback_finish(TracebackReader *r) {
  if (r->state == IN_EXCERPT)
    VEC_LAST(&r->excerpts)->lines.count = 0; // without its caret, it may be any text
  r->state = BETWEEN_EXCERPTS;
  if (!r->excerpts.count)
    return;
  Failure failure = {PHASE_FRONT_END};
  VEC_EACH (const Excerpt, excerpt, &r->excerpts)
    if (excerpt->lines.count && excerpt->lines.count <= excerpt->line) {
      Spot spot = locate(r, excerpt);
      VEC_PUSH(r->arena, &failure.spots, spot);
      failure.kernel = spot.function;
    }
  failure.is_vague = !failure.spots.count;
  VEC_PUSH(r->arena, &failure.errors, r->error.len ? r->error : r->class_name);
  VEC_PUSH(r->arena, r->out, failure);
  r->excerpts.count = 0;
}

// `CompilationError: at 4:20:`, after any prefix and any exception that wraps it.
static bool begins_excerpt(TracebackReader *r, Str line) {
  static const Str classes[] = {S_INIT("CompilationError"), S_INIT("CompileTimeAssertionFailure"),
                                S_INIT("UnsupportedLanguageConstruct")};
  Str rest = str_after(line, S(": at "));
  if (!rest.len)
    return false;
  Str head = str_head(line, line.len - rest.len - strlen(": at "));
  const Str *name = classes;
  while (name < classes + COUNT_OF(classes) && !str_ends(head, *name))
    name++;
  Excerpt excerpt = {0};
  if (name == classes + COUNT_OF(classes) || !str_take_u32(&rest, &excerpt.line) ||
      !str_eat(&rest, S(":")) || !str_take_u32(&rest, &excerpt.column) || !str_eq(rest, S(":")))
    return false;
  if (!r->is_chained || r->cause.len || r->excerpts.count == SOURCE_MAX_FRAMES)
    traceback_finish(r);
  if (!r->excerpts.count) {
    r->class_name = *name;
    r->error = r->is_chained ? r->cause : (Str){0};
  }
  while (head.len && char_is_dotted(head.ptr[head.len - 1]))
    head.len--;
  r->prefix = arena_str(r->arena, head);
  VEC_PUSH(r->arena, &r->excerpts, excerpt);
  r->state = IN_EXCERPT;
  r->exception = r->cause = (Str){0};
  r->is_chained = r->is_in_compile = false;
  return true;
}

// A logger's prefix may hold the time, and a blank line loses the blanks at the prefix's end.
static bool eat_prefix(Str *line, Str prefix) {
  Str mark = str_trim_right(prefix);
  if (line->len < mark.len)
    return false;
  for (size_t i = 0; i < mark.len; i++)
    if (line->ptr[i] != mark.ptr[i] && !(char_is_digit(line->ptr[i]) && char_is_digit(mark.ptr[i])))
      return false;
  *line = str_drop(*line, mark.len);
  return true;
}

static bool continues_excerpt(TracebackReader *r, Str line) {
  Excerpt *excerpt = VEC_LAST(&r->excerpts);
  eat_prefix(&line, r->prefix);
  if (line_is_caret(line))
    r->state = AFTER_CARET;
  else if (excerpt->lines.count < MIN(excerpt->line, EXCERPT_MAX_LINES))
    VEC_PUSH(r->arena, &excerpt->lines, arena_str(r->arena, str_trim(line)));
  else
    traceback_finish(r);
  return r->state != BETWEEN_EXCERPTS;
}

// `  File "k.py", line 3, in main`, or pytest's `k.py:3: in main`.
static bool read_frame(TracebackReader *r, Str line) {
  Str path = str_before(str_after(line, S("File \"")), '"');
  if (!path.len && str_ends(str_before(line, ':'), S(".py")))
    path = str_before(line, ':');
  if (!path.len)
    return false;
  r->is_in_compile |=
      str_ends(path, S("triton/compiler/compiler.py")) && str_ends(line, S(" in compile"));
  bool is_framework = str_contains(path, S("/triton/")) || str_contains(path, S("/torch/"));
  if (!is_framework && r->files.texts.count < MAX_FILES_SEARCHED)
    intern(r->arena, &r->files, path);
  return true;
}

// `ValueError: text`, from its name on. The zero Str for any other line.
static Str exception_in(Str line) {
  if (str_eat(&line, S("E ")))
    line = str_trim_left(line);
  Str rest = line, name = str_take_while(&rest, char_is_dotted);
  bool is_named_so = str_ends(name, S("Error")) || str_ends(name, S("Exception"));
  return is_named_so && (!rest.len || rest.ptr[0] == ':') ? line : (Str){0};
}

static void read_exception(TracebackReader *r, Str exception) {
  r->exception = line_keep(r->arena, exception);
  if (r->is_in_compile) {
    traceback_finish(r);
    Failure failure = {.is_vague = true};
    VEC_PUSH(r->arena, &failure.errors, r->exception);
    VEC_PUSH(r->arena, r->out, failure);
  }
  r->is_chained = r->is_in_compile = false;
}

bool traceback_take(TracebackReader *r, Str line) {
  if (begins_excerpt(r, line) || (r->state == IN_EXCERPT && continues_excerpt(r, line)))
    return true;
  if (r->state == AFTER_CARET) {
    r->state = BETWEEN_EXCERPTS;
    Str message = line;
    bool has_prefix = eat_prefix(&message, r->prefix) || str_ends(r->prefix, S(": "));
    if (has_prefix && r->excerpts.count == 1 && !r->error.len) {
      r->error = line_keep(r->arena, message);
      return true;
    }
  }
  Str exception = exception_in(line);
  if (exception.len) {
    read_exception(r, exception);
  } else if (str_ends(line, S("was the direct cause of the following exception:"))) {
    r->is_chained = true;
    r->cause = r->exception;
  } else if (!read_frame(r, line) && str_ends(line, S("Traceback (most recent call last):"))) {
    r->is_in_compile = false;
  }
  return false;
}
