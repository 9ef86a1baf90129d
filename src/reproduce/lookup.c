#include "reproduce/lookup.h"

#include "io/file.h"
#include "model/view_python.h"
#include "reproduce/arguments.h"

const PythonModule *lookup_module(Definitions *all, Str path) {
  return view_outline(all->view, path)->module;
}

static bool is_dotted_name(Str text) {
  bool is_name = text.len && !str_ends(text, S("."));
  for (Str part; is_name && str_next(&text, '.', &part);)
    is_name = py_is_identifier(part);
  return is_name;
}

bool lookup_is_trusted(Str module) {
  return is_dotted_name(module) &&
         (py_is_among(str_before(module, '.'), "triton math typing") ||
          str_eq(module, S("torch")) || str_starts(module, S("torch._inductor.runtime")));
}

static bool is_trusted(const Binding *binding) {
  return binding->kind == BINDS_IMPORT && lookup_is_trusted(binding->module) &&
         !(str_eq(binding->module, S("torch")) && binding->member.len);
}

static Str replaced_dots(Arena *arena, Str dotted, char with) {
  char *path = (char *)arena_str(arena, dotted).ptr;
  for (size_t i = 0; i < dotted.len; i++)
    if (path[i] == '.')
      path[i] = with;
  return (Str){path, dotted.len};
}

// A file that the IR names, else one in a folder above the file that imports it. NULL for none.
static const PythonModule *find_module(Definitions *all, const PythonModule *from, Str dotted) {
  Arena *arena = all->arena;
  Str folder = from->path;
  bool is_relative = str_starts(dotted, S("."));
  while (str_eat(&dotted, S(".")) && str_starts(dotted, S(".")))
    folder = path_folder(folder);
  Str stem = replaced_dots(arena, dotted, '/');
  Str tails[] = {arena_printf(arena, "/%s.py", stem.ptr),
                 arena_printf(arena, "%s%s/__init__.py", stem.len ? "/" : "", stem.ptr)};
  for (uint32_t i = 0; i < all->paths.count && !is_relative; i++)
    if (str_ends(all->paths.items[i], tails[0]) || str_ends(all->paths.items[i], tails[1]))
      return lookup_module(all, all->paths.items[i]);
  do {
    folder = path_folder(folder);
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
      Str path = arena_printf(arena, "%.*s%s", STR_ARG(folder), tails[i].ptr);
      if (view_outline(all->view, path)->text.text.ptr)
        return lookup_module(all, path);
    }
  } while (!is_relative && folder.len > 1);
  return NULL;
}

Found lookup_in_located(Definitions *all, Str name) {
  for (uint32_t i = 0; i < all->paths.count; i++) {
    Str path = all->paths.items[i];
    const PythonModule *module = source_is_library(path) ? NULL : lookup_module(all, path);
    const Binding *binding = module ? module_binding(module, name) : NULL;
    if (binding && binding->kind != BINDS_IMPORT)
      return (Found){module, binding};
  }
  return (Found){0};
}

Str lookup_submodule(Arena *arena, Str module, Str name) {
  return arena_printf(arena, "%.*s%s%.*s", STR_ARG(module),
                      name.len && !str_ends(module, S(".")) ? "." : "", STR_ARG(name));
}

static Found recorded_import(Definitions *all, const PythonModule *importer, Str name,
                             const Json *info) {
  Arena *arena = all->arena;
  Binding *binding = ARENA_NEW(arena, Binding, 1);
  *binding = (Binding){BINDS_IMPORT, name, .module = json_text(arena, json_get(info, "module")),
                       .member = json_text(arena, json_get(info, "name"))};
  bool is_usable = py_is_identifier(name) && is_trusted(binding) &&
                   (!binding->member.len || py_is_identifier(binding->member));
  return (Found){importer, is_usable ? binding : NULL, info};
}

Found lookup_recorded_function(Definitions *all, const Json *info) {
  Str file = json_text(all->arena, json_get(info, "file"));
  Str name = json_text(all->arena, json_get(info, "name"));
  Figure line = json_integer(json_get(info, "line"));
  if (json_get(info, "module"))
    return recorded_import(all, NULL, name, info);
  if (!file.len || !line.known)
    return (Found){0};
  const PythonModule *module = lookup_module(all, file);
  return (Found){module, module_function_at(all->arena, module, name, line.value), info};
}

// A constant becomes a file of one line, so that it is copied like any other. The first captures
// do not say which values were in a tl.constexpr.
static Found recorded_constant(Definitions *all, Str dotted, const Json *info) {
  Arena *arena = all->arena;
  Str name = replaced_dots(arena, dotted, '_');
  if (!py_is_identifier(name))
    return (Found){0};
  const char *value = argument_expression((Rebuild){all, .is_constant = true}, info, NULL);
  if (!value)
    return (Found){0};
  bool wraps = !json_get(info, "constexpr") && !argument_is(info, "dtype");
  PythonText line = {.text = arena_printf(arena, wraps ? "%s = tl.constexpr(%s)\n" : "%s = %s\n",
                                          name.ptr, value)};
  const PythonModule *module = python_module(arena, line.text, &line);
  return (Found){module, module_binding(module, name), info};
}

// What the hook recorded of a name in a file, or NULL.
static const Json *record_of(Definitions *all, const PythonModule *module, Str name) {
  static const char *const tables[] = {"src_scope", "src_names"};
  Arena *arena = all->arena;
  const Json *found = NULL;
  for (size_t i = 0; i < COUNT_OF(tables) && module; i++) {
    const Json *table = json_get(all->metadata, tables[i]);
    const Json *info = json_member(arena, json_member(arena, table, module->path), name);
    if (info && info->kind == JSON_OBJECT && (!found || argument_is(info, "import")))
      found = info;
  }
  return found;
}

static Found recorded(Definitions *all, const PythonModule *module, Str name) {
  const Json *info = record_of(all, module, name);
  return !info || argument_is(info, "module") ? (Found){0}
         : argument_is(info, "import")        ? recorded_import(all, module, name, info)
         : json_get(info, "file")             ? lookup_recorded_function(all, info)
                                              : recorded_constant(all, name, info);
}

// From `from MODULE import NAME` or `import MODULE`, to the file that should bind the next name.
static const PythonModule *follow_import(Definitions *all, const PythonModule *importer,
                                         const Binding *binding, Str *name, Str *dotted) {
  *name = binding->member;
  for (Str path = binding->module;; str_next(dotted, '.', name)) {
    const PythonModule *module = find_module(all, importer, path);
    const Binding *there = name->len && module ? module_binding(module, *name) : NULL;
    if ((there && there != binding) || (name->len && record_of(all, module, *name)) || !dotted->len)
      return module;
    path = lookup_submodule(all->arena, path, *name);
  }
}

Found lookup_name(Definitions *all, const PythonModule *module, Str *dotted) {
  Found whole = str_contains(*dotted, S(".")) ? recorded(all, module, *dotted) : (Found){0};
  if (whole.binding) {
    *dotted = (Str){0};
    return whole;
  }
  Str name = {0};
  str_next(dotted, '.', &name);
  for (unsigned hop = 0; hop < LOOKUP_MAX_DEPTH; hop++) {
    const Json *info = record_of(all, module, name);
    if (argument_is(info, "module") && str_next(dotted, '.', &name)) {
      module = lookup_module(all, json_text(all->arena, json_get(info, "file")));
      continue;
    }
    Found found = recorded(all, module, name);
    if (found.binding)
      return found;
    const Binding *binding = module ? module_binding(module, name) : NULL;
    if (!binding)
      return !hop && py_is_builtin(name) ? (Found){0} : lookup_in_located(all, name);
    if (binding->kind != BINDS_IMPORT || is_trusted(binding))
      return (Found){module, binding};
    module = follow_import(all, module, binding, &name, dotted);
  }
  return (Found){0};
}
