#include "reproduce/definitions.h"

#include "io/file.h"

// Of helpers that call helpers, and of names that modules pass on.
enum { MAX_DEPTH = 100 };

// What a file's imports usually say, for a trace that holds the kernel's function alone.
static const struct {
  const char *name, *statement;
} usual_imports[] = {
    {"triton", "import triton"},
    {"tl", "import triton.language as tl"},
    {"math", "import math"},
    {"libdevice", "from triton.language.extra import libdevice"},
    {"gl", "from triton.experimental.gluon import language as gl"},
    {"ttgl", "from triton.experimental.gluon import language as ttgl"},
    {"triton_helpers", "from torch._inductor.runtime import triton_helpers"},
    {"tl_math", "from torch._inductor.runtime.triton_helpers import math as tl_math"},
};

// Where a name was defined.
typedef struct {
  const PythonModule *module;
  const Binding *binding; // NULL if it was not found
} Found;

static Arena *arena_of(const Definitions *all) {
  return view_arena(all->view);
}

static const PythonModule *module_at(Definitions *all, Str path) {
  uint32_t id = intern(arena_of(all), &all->paths, path);
  while (all->modules.count <= id)
    VEC_PUSH(arena_of(all), &all->modules, NULL);
  path = all->paths.texts.items[id];
  if (!all->modules.items[id])
    all->modules.items[id] = python_module(arena_of(all), path, view_python(all->view, path));
  return all->modules.items[id];
}

static bool is_trusted(const Binding *binding) {
  return binding->kind == BINDS_IMPORT &&
         (py_is_among(str_before(binding->module, '.'), "triton math typing") ||
          str_starts(binding->module, S("torch._inductor.runtime")));
}

static Str slashed(Arena *arena, Str dotted) {
  char *path = (char *)arena_str(arena, dotted).ptr;
  for (size_t i = 0; i < dotted.len; i++)
    if (path[i] == '.')
      path[i] = '/';
  return (Str){path, dotted.len};
}

// A file that the IR names, else one in a folder above the file that imports it. NULL for none.
static const PythonModule *find_module(Definitions *all, const PythonModule *from, Str dotted) {
  Arena *arena = arena_of(all);
  Str folder = from->path;
  bool is_relative = str_starts(dotted, S("."));
  while (str_eat(&dotted, S(".")) && str_starts(dotted, S(".")))
    folder = path_folder(folder);
  Str stem = slashed(arena, dotted);
  Str tails[] = {arena_printf(arena, "/%s.py", stem.ptr),
                 arena_printf(arena, "%s%s/__init__.py", stem.len ? "/" : "", stem.ptr)};
  for (uint32_t i = 0; i < all->located_count && !is_relative; i++)
    if (str_ends(all->paths.texts.items[i], tails[0]) ||
        str_ends(all->paths.texts.items[i], tails[1]))
      return module_at(all, all->paths.texts.items[i]);
  do {
    folder = path_folder(folder);
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
      Str path = arena_printf(arena, "%.*s%s", STR_ARG(folder), tails[i].ptr);
      if (view_python(all->view, path)->text.ptr)
        return module_at(all, path);
    }
  } while (!is_relative && folder.len > 1);
  return NULL;
}

// For `from x import *`, and where the imports are not at hand.
static Found search_located(Definitions *all, Str name) {
  for (uint32_t i = 0; i < all->located_count; i++) {
    Str path = all->paths.texts.items[i];
    const PythonModule *module = source_is_library(path) ? NULL : module_at(all, path);
    const Binding *binding = module ? module_binding(module, name) : NULL;
    if (binding && binding->kind != BINDS_IMPORT)
      return (Found){module, binding};
  }
  return (Found){0};
}

static Str submodule(Arena *arena, Str module, Str name) {
  return arena_printf(arena, "%.*s%s%.*s", STR_ARG(module),
                      name.len && !str_ends(module, S(".")) ? "." : "", STR_ARG(name));
}

// Follows imports to a definition or to a trusted import. It takes from *dotted the names that
// led there, and leaves the attributes.
static Found resolve(Definitions *all, const PythonModule *module, Str *dotted) {
  Str name = {0};
  str_next(dotted, '.', &name);
  for (unsigned hop = 0; hop < MAX_DEPTH; hop++) {
    const Binding *binding = module ? module_binding(module, name) : NULL;
    if (!binding)
      return search_located(all, name);
    if (binding->kind != BINDS_IMPORT || is_trusted(binding))
      return (Found){module, binding};
    const PythonModule *importer = module;
    Str path = binding->module;
    name = binding->member;
    for (;;) {
      module = find_module(all, importer, path);
      bool is_there = name.len && module && module_binding(module, name) &&
                      module_binding(module, name) != binding;
      if (is_there || !dotted->len)
        break;
      path = submodule(arena_of(all), path, name);
      str_next(dotted, '.', &name);
    }
  }
  return (Found){0};
}

static Str import_statement(Arena *arena, const Binding *binding) {
  Buf text = {0};
  Str imported = binding->member.len ? binding->member : binding->module;
  if (binding->member.len)
    buf_printf(&text, "from %.*s ", STR_ARG(binding->module));
  buf_printf(&text, "import %.*s", STR_ARG(imported));
  if (!str_eq(imported, binding->name))
    buf_printf(&text, " as %.*s", STR_ARG(binding->name));
  return buf_finish(&text, arena);
}

static Str decorator_name(Definitions *all, const Binding *function) {
  Str text = str_before(function->decorator->text, '(');
  if (!str_contains(text, S("gluon")))
    return str_contains(text, S("constexpr_function")) ? S("triton.constexpr_function")
                                                       : S("triton.jit");
  intern(arena_of(all), &all->imports, S("from triton.experimental import gluon"));
  return str_contains(text, S("constexpr_function")) ? S("gluon.constexpr_function")
                                                     : S("gluon.jit");
}

static void add_text(Definitions *all, const Binding *binding, Str options) {
  Buf text = {0};
  if (binding->kind == BINDS_FUNCTION) {
    buf_printf(&text, "@%s", decorator_name(all, binding).ptr);
    if (options.len)
      buf_printf(&text, "(%.*s)", STR_ARG(options));
    buf_add_char(&text, '\n');
  }
  Str rest = str_between(binding->first->text.ptr, str_end(binding->last->text));
  Str indent = str_head(rest, binding->first->indent);
  for (Str line; str_next_line(&rest, &line);) {
    str_eat(&line, indent);
    buf_add(&text, line);
    buf_add_char(&text, '\n');
  }
  VEC_PUSH(arena_of(all), &all->parts, buf_finish(&text, arena_of(all)));
}

static Str helper_options(const Binding *binding) {
  for (const PyToken *token = binding->decorator ? binding->decorator->tokens : NULL;
       token && token->kind != PY_END; token++)
    if (py_is(token, "noinline") && py_is(token + 1, "=") && py_is(token + 2, "True"))
      return S("noinline=True");
  return (Str){0};
}

static void PRINTF_LIKE(2, 3) add_problem(Definitions *all, const char *format, ...) {
  va_list args;
  va_start(args, format);
  intern(arena_of(all), &all->problems, arena_vprintf(arena_of(all), format, args));
  va_end(args);
}

// True if the name is new. The script has one namespace for all the files.
static bool claim(Definitions *all, const Binding *binding) {
  uint32_t id = intern(arena_of(all), &all->names, binding->name);
  if (id == all->bound.count) {
    VEC_PUSH(arena_of(all), &all->bound, binding);
    return true;
  }
  if (!str_eq(all->bound.items[id]->first->text, binding->first->text) ||
      !str_eq(all->bound.items[id]->last->text, binding->last->text))
    add_problem(all, "two files define %.*s, and the script keeps only the first",
                STR_ARG(binding->name));
  return false;
}

// `written` is how the user's code reaches the definition: "alias" or "module.helper".
static void add_link(Definitions *all, Str written, Str name) {
  Arena *arena = arena_of(all);
  if (str_eq(written, name))
    return;
  for (size_t end = 0; end < written.len; end++)
    if (written.ptr[end] == '.') {
      intern(arena, &all->imports, S("import types"));
      intern(arena, &all->links,
             arena_printf(arena, "%.*s = types.ModuleType(\"copied\")\n", (int)end, written.ptr));
    }
  intern(arena, &all->links, arena_printf(arena, "%.*s = %.*s\n", STR_ARG(written), STR_ARG(name)));
}

static bool add_usual_import(Definitions *all, Str name) {
  for (size_t i = 0; i < COUNT_OF(usual_imports); i++)
    if (str_eq(name, str_of(usual_imports[i].name))) {
      intern(arena_of(all), &all->imports, str_of(usual_imports[i].statement));
      return true;
    }
  return false;
}

static void add_needs(Definitions *all, Found user, unsigned depth);

static void add_found(Definitions *all, Found found, unsigned depth) {
  const Binding *binding = found.binding;
  if (binding->kind == BINDS_IMPORT) {
    intern(arena_of(all), &all->imports, import_statement(arena_of(all), binding));
  } else if (binding->kind == BINDS_CONSTANT && !constant_is_inert(binding)) {
    add_problem(all, "%.*s is computed at %.*s:%u by code that was not copied; give it a value",
                STR_ARG(binding->name), STR_ARG(found.module->path),
                found.module->first_line + binding->first->number);
  } else if (claim(all, binding)) {
    add_needs(all, found, depth + 1);
    add_text(all, binding, helper_options(binding));
  }
}

static void add_needs(Definitions *all, Found user, unsigned depth) {
  StrVec names = binding_free_names(arena_of(all), user.binding);
  VEC_EACH (const Str, name, &names) {
    Str attributes = *name;
    Found found = depth < MAX_DEPTH ? resolve(all, user.module, &attributes) : (Found){0};
    Str written = str_head(*name, name->len - attributes.len - (attributes.len > 0));
    if (found.binding) {
      add_found(all, found, depth);
      uint32_t known = all->links.texts.count;
      add_link(all, written, found.binding->name);
      for (; known < all->links.texts.count; known++)
        VEC_PUSH(arena_of(all), &all->parts, all->links.texts.items[known]);
    } else if (!add_usual_import(all, str_before(*name, '.'))) {
      add_problem(all, "the source of %.*s, which %.*s uses, is neither in the trace nor on disk",
                  STR_ARG(*name), STR_ARG(user.binding->name));
    }
  }
}

// By its line, because a file may define one name twice and `repr` renames a kernel.
static const Binding *find_kernel(const PythonModule *module, Str name, uint32_t line) {
  const Binding *named = module_binding(module, name);
  VEC_EACH (const Binding, binding, &module->bindings)
    if (binding->kind == BINDS_FUNCTION && module->first_line + binding->last->number >= line &&
        (!named || str_eq(binding->name, name)))
      return binding;
  return named && named->kind == BINDS_FUNCTION ? named : NULL;
}

Definitions *definitions_of(KernelView *view) {
  Definitions *all = ARENA_NEW(view_arena(view), Definitions, 1);
  *all = (Definitions){.view = view};
  VEC_EACH (const Str, path, &view_files(view)->texts)
    intern(view_arena(view), &all->paths, *path);
  all->located_count = all->paths.texts.count;
  Frame definition = view_definition(view);
  const RecordedPython *recorded = &view_kernel(view)->python;
  if (!view_python(view, definition.file)->text.ptr && recorded->code.path)
    definition = (Frame){recorded->path, recorded->first_line};
  const PythonModule *module = module_at(all, definition.file);
  all->kernel = find_kernel(module, view_kernel(view)->name, definition.line);
  add_usual_import(all, S("triton"));
  add_usual_import(all, S("tl"));
  if (all->kernel && claim(all, all->kernel))
    add_needs(all, (Found){module, all->kernel}, 0);
  return all;
}

bool definitions_add_function(Definitions *all, Str name) {
  Found found = py_is_identifier(name) ? search_located(all, name) : (Found){0};
  if (!found.binding || found.binding->kind != BINDS_FUNCTION)
    return false;
  add_found(all, found, 0);
  return true;
}

void definitions_add_kernel(Definitions *all, Str options) {
  add_text(all, all->kernel, options);
}
