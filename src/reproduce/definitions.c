#include "reproduce/definitions.h"

#include "model/view_python.h"
#include "model/view_target.h"
#include "reproduce/copy.h"
#include "reproduce/lookup.h"
#include "reproduce/runtime.h"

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

static Str import_statement(Arena *arena, const Binding *binding, Str name) {
  Buf text = {0};
  Str imported = binding->member.len ? binding->member : binding->module;
  if (binding->member.len)
    buf_printf(&text, "from %.*s ", STR_ARG(binding->module));
  buf_printf(&text, "import %.*s", STR_ARG(imported));
  if (!str_eq(imported, name))
    buf_printf(&text, " as %.*s", STR_ARG(name));
  return buf_finish(&text, arena);
}

void definitions_doubt(Definitions *all, const char *format, ...) {
  va_list args;
  va_start(args, format);
  intern(all->arena, &all->problems, arena_vprintf(all->arena, format, args));
  va_end(args);
}

// The script has one namespace for all the files, so a second `act` becomes `act__2`. Returns the
// spelling that stands for `owner`.
static Str claim(Definitions *all, Str wanted, Str owner) {
  bool is_reserved = py_is_builtin(wanted) || py_is_among(wanted, SCRIPT_NAMES);
  for (uint32_t number = 1 + is_reserved;; number++) {
    Str name = number > 1 ? arena_printf(all->arena, "%.*s__%u", STR_ARG(wanted), number) : wanted;
    Str *first = keyed_at(all->arena, &all->owners, name, sizeof *first);
    *first = first->ptr ? *first : owner;
    if (str_eq(*first, owner))
      return name;
  }
}

// The dotted path of what is imported, else the place of the definition.
static Str owner_of(Definitions *all, Found found) {
  const Binding *binding = found.binding;
  if (binding->kind == BINDS_IMPORT)
    return lookup_submodule(all->arena, binding->module, binding->member);
  return arena_printf(all->arena, "%.*s:%u", STR_ARG(found.module->path),
                      found.module->first_line + binding->first->number);
}

static Str add_import(Definitions *all, const Binding *binding) {
  Str name = claim(all, binding->name, owner_of(all, (Found){.binding = binding}));
  intern(all->arena, &all->imports, import_statement(all->arena, binding, name));
  return name;
}

Str definitions_import(Definitions *all, Str module, Str member) {
  bool is_allowed = member.len ? lookup_is_trusted(module) && py_is_identifier(member)
                               : py_is_among(module, SCRIPT_MODULES);
  Binding binding = {BINDS_IMPORT, member.len ? member : module, .module = module,
                     .member = member};
  return is_allowed ? add_import(all, &binding) : (Str){0};
}

static void add_statement(Definitions *all, Str text) {
  if (intern_is_new(all->arena, &all->links, text))
    VEC_PUSH(all->arena, &all->parts, text);
}

// `written` is how the user's code reaches the definition: "alias" or "module.helper".
static void add_link(Definitions *all, Str written, Str name) {
  if (str_eq(written, name))
    return;
  for (size_t end = 0; end < written.len; end++)
    if (written.ptr[end] == '.') {
      definitions_import(all, S("types"), (Str){0});
      add_statement(all, arena_printf(all->arena, "%.*s = types.ModuleType(\"copied\")\n", (int)end,
                                      written.ptr));
    }
  add_statement(all, arena_printf(all->arena, "%.*s = %.*s\n", STR_ARG(written), STR_ARG(name)));
}

static bool add_usual_import(Definitions *all, Str name) {
  for (size_t i = 0; i < COUNT_OF(usual_imports); i++)
    if (str_eq(name, str_of(usual_imports[i].name))) {
      intern(all->arena, &all->imports, str_of(usual_imports[i].statement));
      return true;
    }
  return false;
}

static Renames add_needs(Definitions *all, Found user, unsigned depth);

// Returns its name in the script.
static Str add_found(Definitions *all, Found found, unsigned depth) {
  const Binding *binding = found.binding;
  Str owner = owner_of(all, found), name = claim(all, binding->name, owner);
  if (binding->has_rival && !found.record)
    definitions_doubt(all, "%.*s is defined more than once; check that %s is the one that was used",
                      STR_ARG(binding->name), owner.ptr);
  if (binding->kind == BINDS_IMPORT) {
    add_import(all, binding);
  } else if (binding->kind == BINDS_CONSTANT && !found.record && !constant_is_inert(binding)) {
    definitions_doubt(all, "%.*s is computed at %s by code that was not copied; give it a value",
                      STR_ARG(name), owner.ptr);
  } else if (intern_is_new(all->arena, &all->copied, owner)) {
    bool is_value = binding->kind == BINDS_CONSTANT && found.record;
    Renames renames = is_value ? (Renames){0} : add_needs(all, found, depth + 1);
    copy_definition(all, found, name, (Str){0}, &renames);
  }
  return name;
}

// Makes `written`, or what it is renamed to, stand for the definition that the script calls `name`.
static void add_alias(Definitions *all, Str written, Found found, Str name, Renames *renames) {
  Str head = str_before(written, '.'), alias = name, owner = owner_of(all, found);
  if (!str_eq(written, found.binding->name))
    alias = claim(all, head, head.len == written.len ? owner : S("copied"));
  Str link =
      arena_printf(all->arena, "%.*s%.*s", STR_ARG(alias), STR_ARG(str_drop(written, head.len)));
  if (head.len < written.len && !str_eq(claim(all, link, owner), link))
    definitions_doubt(all, "%.*s means two things in two files, and the script keeps only the last",
                      STR_ARG(written));
  if (!str_eq(head, alias))
    VEC_PUSH(all->arena, renames, (Rename){head, alias});
  add_link(all, link, name);
}

static const Str *default_around(const Parameters *parameters, const PyToken *token) {
  VEC_EACH (const Parameter, parameter, parameters)
    if (parameter->default_text.len && token->text.ptr >= parameter->default_text.ptr &&
        token->text.ptr < str_end(parameter->default_text))
      return &parameter->default_text;
  return NULL;
}

// The launch gives every argument, so the kernel can do without a default that names what is not at
// hand. False if more than defaults use the name.
static bool drop_defaults(Definitions *all, Str name) {
  const Binding *kernel = all->kernel.binding;
  uint32_t known = all->lost_defaults.count;
  for (const PyLine *line = kernel->first; line <= kernel->last; line++)
    for (const PyToken *token = line->tokens; token->kind != PY_END; token++) {
      if (!str_eq(token->text, name) || py_is(token - 1, "."))
        continue;
      const Str *text = default_around(&all->parameters, token);
      if (!text) {
        all->lost_defaults.count = known;
        return false;
      }
      VEC_PUSH(all->arena, &all->lost_defaults, *text);
    }
  definitions_doubt(all,
                    "a parameter's default needs %.*s, which was not recorded. The script runs "
                    "without that default, but to another hash",
                    STR_ARG(name));
  return true;
}

// A name that a definition takes from around it.
typedef struct {
  Str dotted;
  Str written; // the part of it that leads to `found`
  Found found;
} Need;

static bool may_have_gone_unhashed(Definitions *all, Found helper, const Binding *used) {
  return helper.binding->kind == BINDS_FUNCTION && used->kind == BINDS_CONSTANT &&
         str_contains(used->first->text, S("constexpr")) && !lookup_has_hashing(all) &&
         view_target(all->view)->rules->hashes_by_history;
}

static void add_need(Definitions *all, Found user, Need need, unsigned depth, Renames *renames) {
  const Binding *binding = need.found.binding;
  Str head = str_before(need.dotted, '.');
  bool is_recorded = binding && need.found.record;
  bool is_passed = !is_recorded && module_encloses(all->arena, user.module, user.binding, head);
  if (!binding && !is_passed && (py_is_builtin(head) || add_usual_import(all, head)))
    return;
  bool is_lost = is_passed || !binding ||
                 (binding->kind == BINDS_CONSTANT && !is_recorded && !constant_is_inert(binding));
  if (is_lost && user.binding == all->kernel.binding && drop_defaults(all, head))
    return;
  if (binding && user.binding != all->kernel.binding && may_have_gone_unhashed(all, user, binding))
    definitions_doubt(all,
                      "the trace does not say whether this Triton hashed the constants of %.*s, so "
                      "the script's hash may differ",
                      STR_ARG(user.binding->name));
  if (is_passed)
    definitions_doubt(all, "%.*s was passed to the function that defines %.*s; give it a value",
                      STR_ARG(head), STR_ARG(user.binding->name));
  else if (binding)
    add_alias(all, need.written, need.found, add_found(all, need.found, depth), renames);
  else
    definitions_doubt(all,
                      "the source of %.*s, which %.*s uses, is neither in the trace nor on disk",
                      STR_ARG(need.dotted), STR_ARG(user.binding->name));
}

// A function's names are claimed before its helpers', so that the kernel's keep their spelling.
static Renames add_needs(Definitions *all, Found user, unsigned depth) {
  VEC(Need) needs = {0};
  StrVec names = binding_free_names(all->arena, user.binding);
  VEC_EACH (const Str, name, &names) {
    Str attributes = *name;
    Found found =
        depth < LOOKUP_MAX_DEPTH ? lookup_name(all, user.module, &attributes) : (Found){0};
    Str written = str_head(*name, name->len - attributes.len - (attributes.len > 0));
    if (found.binding && str_eq(written, found.binding->name))
      claim(all, written, owner_of(all, found));
    VEC_PUSH(all->arena, &needs, (Need){*name, written, found});
  }
  Renames renames = {0};
  VEC_EACH (const Need, need, &needs)
    add_need(all, user, *need, depth, &renames);
  return renames;
}

// By its line, because a file may define one name twice and `repr` renames a kernel.
static const Binding *find_kernel(Arena *arena, const PythonModule *module, Str name,
                                  uint32_t line) {
  const Binding *exact = module_function_at(arena, module, name, line);
  if (exact)
    return exact;
  const Binding *named = module_binding(module, name);
  VEC_EACH (const Binding, binding, &module->bindings)
    if (binding->kind == BINDS_FUNCTION && module->first_line + binding->last->number >= line &&
        (!named || str_eq(binding->name, name)))
      return binding;
  return named && named->kind == BINDS_FUNCTION ? named : NULL;
}

// The trace gives the kernel's first line even where the IR has no lines. Its copy of the file may
// have left out a decorator there.
static Found recorded_kernel(Definitions *all) {
  const RecordedPython *python = &view_kernel(all->view)->python;
  Figure line = all->origin.first_line;
  const Outline *outline =
      python->code.path && line.known ? view_outline(all->view, python->path) : NULL;
  for (uint32_t i = 0; outline && i < outline->functions.count; i++) {
    const PyFunction *function = &outline->functions.items[i];
    int64_t first = outline->module->first_line + function->head->number;
    if (outline->module->first_line + function->def->number >= line.value)
      return (Found){outline->module, module_function_at(all->arena, outline->module,
                                                         function->def->tokens[1].text, first)};
  }
  return (Found){0};
}

static Found located_kernel(Definitions *all) {
  KernelView *view = all->view;
  Frame definition = view_definition(view);
  const RecordedPython *python = &view_kernel(view)->python;
  if (!view_outline(view, definition.file)->text.text.ptr && python->code.path)
    definition = (Frame){python->path, python->first_line};
  const PythonModule *module = lookup_module(all, definition.file);
  return (Found){module,
                 find_kernel(view_arena(view), module, view_kernel(view)->name, definition.line)};
}

Definitions *definitions_of(KernelView *view) {
  Definitions *all = ARENA_NEW(view_arena(view), Definitions, 1);
  *all = (Definitions){.view = view,
                       view_arena(view),
                       view_metadata(view),
                       origin_of(view),
                       .paths = view_files(view)->texts};
  all->kernel = recorded_kernel(all);
  all->kernel = all->kernel.binding ? all->kernel : located_kernel(all);
  for (Str rest = S(SCRIPT_MODULES), name; str_next(&rest, ' ', &name);)
    claim(all, name, name);
  claim(all, S("tl"), S("triton.language"));
  claim(all, S("gluon"), S("triton.experimental.gluon"));
  add_usual_import(all, S("triton"));
  add_usual_import(all, S("tl"));
  if (!all->kernel.binding)
    return all;
  all->parameters = function_parameters(all->arena, all->kernel.binding);
  StrVec names = def_parameter_names(all->arena, all->kernel.binding->first);
  all->given = specialization_given(all->arena, view, names);
  Str owner = owner_of(all, all->kernel);
  all->kernel_name = claim(all, all->kernel.binding->name, owner);
  intern(all->arena, &all->copied, owner);
  all->kernel_renames = add_needs(all, all->kernel, 0);
  return all;
}

Str definitions_add_function(Definitions *all, Str name, const Json *info) {
  Found found = lookup_recorded_function(all, info);
  if (!found.binding && py_is_identifier(name))
    found = lookup_in_located(all, name);
  return found.binding && found.binding->kind != BINDS_CONSTANT ? add_found(all, found, 0)
                                                                : (Str){0};
}

void definitions_add_kernel(Definitions *all, Str options) {
  copy_definition(all, all->kernel, all->kernel_name, options, &all->kernel_renames);
}
