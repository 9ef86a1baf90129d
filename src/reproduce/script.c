#include "reproduce/script.h"

#include "base/chars.h"
#include "io/json_writer.h"
#include "model/settings.h"
#include "reproduce/call.h"
#include "reproduce/hashing.h"
#include "reproduce/runtime.h"

// Each release adds variables. One of the compiler's that is only on or off names nothing to load.
static bool is_switch(Str name, Str value) {
  return str_is_all(name, char_is_word) && py_is_among(value, "true false") &&
         py_is_among(str_before(name, '_'),
                     "ALLOW AMDGCN DISABLE ENABLE LLVM MLIR NVPTX TRITON USE");
}

// Triton hashes every variable that it recorded.
static Str environment_text(Definitions *definitions) {
  Arena *arena = definitions->arena;
  Buf text = {0};
  JSON_EACH (setting, json_get(definitions->metadata, "env")) {
    Str name = json_key_text(arena, setting), value = json_display(arena, setting);
    if (!setting_shapes_code(name) && !is_switch(name, value)) {
      definitions_doubt(definitions,
                        "%.*s was set, and the script does not set it, since it may name a program "
                        "or a file",
                        STR_ARG(name));
      continue;
    }
    buf_printf(&text, "os.environ.setdefault(\"%.*s\", %s)\n", STR_ARG(name),
               python_string(arena, value));
  }
  return buf_finish(&text, arena);
}

// Anything that could end the comment becomes `?`.
static void add_comment(Buf *out, Str text) {
  buf_add(out, S("# "));
  for (size_t i = 0; i < text.len; i++)
    buf_add_char(out, (char)(text.ptr[i] >= ' ' && text.ptr[i] <= '~' ? text.ptr[i] : '?'));
  buf_add_char(out, '\n');
}

// Python looks for an encoding in the first two lines, so they hold nothing from the trace.
static void write_heading(Buf *out, const Definitions *definitions, uint32_t id) {
  const Kernel *kernel = view_kernel(definitions->view);
  Arena *arena = definitions->arena;
  buf_add(out,
          S("# One recorded launch, written by `irlens reproduce`. Without a GPU, compile it with\n"
            "# `irlens run --target TARGET -- python THIS_FILE`.\n#\n"));
  add_comment(
      out, arena_printf(
               arena, "Launch %u of %.*s %.*s, for %.*s%s%.*s.", id, STR_ARG(kernel->name),
               STR_ARG(str_head(kernel->hash, KERNEL_SHORT_HASH)), STR_ARG(kernel->target.arch),
               kernel->triton_version.len ? " with Triton " : "", STR_ARG(kernel->triton_version)));
  VEC_EACH (const Str, problem, &definitions->problems.texts)
    add_comment(out, arena_printf(arena, "INCOMPLETE: %s.", problem->ptr));
}

static void write_imports(Buf *out, const Definitions *definitions, Str environment) {
  buf_add(out,
          S("\nimport gzip\nimport io\nimport os\nimport re\nimport sys\nimport tempfile\n\n"));
  buf_printf(out, "%s%s", environment.len ? environment.ptr : "", environment.len ? "\n" : "");
  VEC_EACH (const Str, statement, &definitions->imports.texts)
    if (!str_eq(*statement, S("import torch")))
      buf_printf(out, "%s\n", statement->ptr);
  buf_printf(out, "\n%s", script_prelude);
  if (definitions->has_scopes)
    buf_printf(out, "\n\n%s", script_seeing);
}

static bool is_function(Str part) {
  return str_starts(part, S("@")) || str_starts(part, S("class "));
}

static void write_definitions(Buf *out, const Definitions *definitions) {
  const StrVec *parts = &definitions->parts;
  VEC_EACH (const Str, part, parts) {
    bool follows_function = part != parts->items ? is_function(part[-1]) : definitions->has_scopes;
    bool is_apart = follows_function || is_function(*part);
    buf_add(out, is_apart ? S("\n\n") : part == parts->items ? S("\n") : S(""));
    buf_add(out, *part);
  }
}

// Without the call stack, which holds the text of the program's lines.
static void write_context(Buf *out, KernelView *view, const Launch *launch) {
  Arena *arena = view_arena(view);
  JsonWriter *json = json_open(arena);
  json_string(json, "name", view_kernel(view)->name);
  json_copy(json, "grid", launch->grid);
  json_copy(json, "extracted_args", json_get(launch->record, "extracted_args"));
  json_copy(json, "compilation_metadata", view_metadata(view));
  buf_printf(out, "CONTEXT = json.loads(%s)\n", python_string(arena, json_close(json, arena)));
}

Script reproduce_launch(KernelView *view, const TraceRecord *record, ScriptOptions options) {
  Arena *arena = view_arena(view);
  Definitions *definitions = definitions_of(view);
  if (!definitions->kernel.binding)
    return (Script){0};
  Launch launch = launch_read(arena, record, view_warnings(view));
  SavedTensors saved = {arena, view_warnings(view), record->file->path, options.embeds_context};
  Buf text = {0};
  Call call = call_of(definitions, &saved, &launch);
  definitions_add_kernel(definitions, call.jit_options);
  Str environment = environment_text(definitions);
  Str hashing = hashing_call(definitions);
  if (options.embeds_context)
    definitions_import(definitions, S("json"), (Str){0});
  if (saved.contents.count)
    definitions_import(definitions, S("base64"), (Str){0});

  write_heading(&text, definitions, options.launch_id);
  write_imports(&text, definitions, environment);
  write_definitions(&text, definitions);
  buf_printf(&text, "\n\n_HASH = %s\n", python_string(arena, view_kernel(view)->hash));
  if (options.embeds_context)
    write_context(&text, view, &launch);
  saved_write_embedded(&saved, &text);
  buf_printf(&text, "%s\n\n%s", script_tensors, script_compiling);
  if (call.is_direct)
    buf_printf(&text, "\n\n%s", script_direct);
  buf_printf(&text, "\n\n%s%s%s%s", script_main, hashing.ptr, call.text.ptr, script_ending);
  return (Script){buf_finish(&text, arena), definitions->problems.texts};
}
