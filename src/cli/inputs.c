// From a command's operands to a model, and from --kernel to kernels.
#include "analysis/cost/choice.h"
#include "analysis/launch/variant_labels.h"
#include "base/chars.h"
#include "base/order.h"
#include "cli/cli.h"
#include "cli/term/table.h"
#include "model/load/load.h"
#include "model/log/lone_dump.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_CHOICES_SHOWN = 20 };

static const char what_irlens_reads[] =
    "irlens reads these, plain, compressed, or in a zip or tar archive:\n"
    "  a capture            irlens run -- python train.py\n"
    "  Triton's cache       ~/.triton/cache, or run with TRITON_CACHE_DIR=DIR\n"
    "  dump folders         run with TRITON_KERNEL_DUMP=1 TRITON_ALWAYS_COMPILE=1 "
    "TRITON_DUMP_DIR=DIR\n"
    "  TorchInductor's      /tmp/torchinductor_$USER, or run with TORCHINDUCTOR_CACHE_DIR=DIR\n"
    "  single stages        .ttir .ttgir .mlir .llir .ptx .amdgcn .sass, or - for standard input\n"
    "  TritonParse traces   raw or parsed .ndjson\n"
    "  pass logs            run with MLIR_ENABLE_DUMP=1 TRITON_ALWAYS_COMPILE=1, adding 2> LOG\n"
    "                       (an empty log means that the kernel came from the cache)\n"
    "  profiles             of torch.profiler, Proton, Nsight or rocprofv3, beside any of those";

static const char only_times[] =
    "a profile holds only times, which `irlens info` lists. Name a capture of the same program "
    "too:\n  irlens run -o capture -- python train.py";

static Model *read_model(Cli *cli, const char *const *paths, size_t count) {
  Model *model = model_new();
  VEC_PUSH(&cli->arena, &cli->models, model);
  model->ignored_folder = cli->own_output;
  model->keeps_files_whole = cli->command->shows_one_text && !cli_flag(cli, "kernel");
  model->asked = cli->asked;
  model->asked_card = cli->card;
  model->python.disabled = cli_flag(cli, "no-source");
  model->python.whole_files = cli_flag(cli, "whole-files");
  StrVec roots = cli_list(cli, "source-root");
  VEC_EACH (Str, root, &roots)
    if (!python_add_root(&model->arena, &model->python, *root))
      cli_fail(cli, "--source-root %s: %s", root->ptr, strerror(errno));

  model->progress = &cli->ticker.progress;
  cli->ticker.is_reading = true;
  ticker_start(&cli->ticker);
  model_load(model, paths, count);
  cli->ticker.is_reading = false;
  warnings_merge(&cli->warnings, &model->warnings);
  if (cli->estimates)
    choose_configs(model, cli_text(cli, "kernel"), cli->jobs);
  return model;
}

Model *cli_read(Cli *cli, const char *const *paths, size_t count) {
  Model *model = read_model(cli, paths, count);
  if (model->spool.failed)
    cli_fail(cli, "the input could not be read to its end");
  return model;
}

Model *cli_read_own(Cli *cli, const char *folder) {
  cli->operands.count = 0;
  VEC_PUSH(&cli->arena, &cli->operands, folder);
  VEC_EACH (GivenOption, given, &cli->given)
    if (strcmp(given->option->name, "kernel") == 0) // it has chosen what the capture holds
      given->value = (Str){0};
  Model *model = read_model(cli, &folder, 1);
  if (model->spool.failed)
    cli_error(cli, "%s could not be read to its end", folder);
  return model->spool.failed ? NULL : model;
}

// Warns where kernels were compiled for another GPU than the card. It is an error if that is not
// even of their vendor.
static void check_card(Cli *cli, KernelSet set) {
  const Card *card = cli->card;
  const Kernel *other = NULL;
  bool has_vendor = !set.kernels.count;
  VEC_EACH (const uint32_t, index, &set.kernels) {
    const Kernel *kernel = &set.model->kernels.items[*index];
    has_vendor |= !kernel->target.vendor || kernel->target.vendor == card_gpu(card).vendor;
    if (kernel->target.arch.len && architecture_of(kernel->target) != card_architecture(card))
      other = kernel;
  }
  if (has_vendor && !other)
    return;
  Str arch = other ? other->target.arch : S("another vendor");
  Str advice = arena_printf(&cli->arena,
                            "the %s is %.*s, and %s compiled for %.*s; capture with `irlens run "
                            "--target %.*s` for the code that it would run",
                            card->name, STR_ARG(card->arch),
                            set.kernels.count > 1 ? "kernels here were" : "this kernel was",
                            STR_ARG(arch), STR_ARG(card->arch));
  if (!has_vendor)
    cli_fail(cli, "%s", advice.ptr);
  warn_harmless(&cli->warnings, "%s", advice.ptr);
}

Model *cli_load(Cli *cli, const char *const *paths, size_t count) {
  Model *model = cli_read(cli, paths, count);
  if (model->baselines.count)
    cli_fail(cli, "%s is a baseline, which only `irlens check --baseline` takes",
             model->baselines.items->path);
  if (!cli_flag(cli, "input"))
    lone_dump_to_kernel(model, &cli->warnings);
  if (cli->card)
    check_card(cli, cli_named_kernels(cli, model));
  if (model_has_only_times(model) && !cli->command->lists_profiles)
    cli_fail(cli, "%s", only_times);
  if (!model->kernels.count && !model_has_reports(model) && !model_has_only_times(model))
    cli_found_nothing(cli, paths, count);
  return model;
}

void cli_found_nothing(Cli *cli, const char *const *paths, size_t count) {
  const char *where = strcmp(paths[0], "-") == 0 ? "the standard input" : paths[0];
  cli_fail(cli, "found no kernel and no log in %s\n\n%s", count > 1 ? "these paths" : where,
           what_irlens_reads);
}

void cli_need_operands(Cli *cli) {
  if (!cli->operands.count)
    cli_usage_error(cli, "name a file or folder to read\n\n%s\n", what_irlens_reads);
}

Model *cli_load_operands(Cli *cli) {
  cli_need_operands(cli);
  return cli_load(cli, cli->operands.items, cli->operands.count);
}

static int by_name_and_target(const void *a, const void *b, void *kernels) {
  const Kernel *left = (const Kernel *)kernels + *(const uint32_t *)a;
  const Kernel *right = (const Kernel *)kernels + *(const uint32_t *)b;
  int order = str_compare(left->name, right->name);
  order = order ? order : str_compare(left->target.arch, right->target.arch);
  return order ? order : ORDER(left, right);
}

U32Vec kernels_by_name(Arena *arena, const Model *model, U32Vec kernels) {
  U32Vec sorted = {0};
  VEC_APPEND(arena, &sorted, &kernels);
  if (sorted.count)
    qsort_r(sorted.items, sorted.count, sizeof *sorted.items, by_name_and_target,
            model->kernels.items);
  return sorted;
}

const Str *cli_variant_labels(Cli *cli, KernelSet set) {
  const Str *whole = cli_flag(cli, "kernel") ? variant_labels(set) : NULL;
  Str *labels = ARENA_NEW(set.arena, Str, set.model->kernels.count);
  for (uint32_t i = 0; whole && i < set.kernels.count; i++)
    labels[set.kernels.items[i]] = variant_label_cut(set.arena, whole[set.kernels.items[i]]);
  return labels;
}

static Str list_kernels(Cli *cli, const Model *model, U32Vec kernels) {
  Arena *arena = &cli->arena;
  U32Vec shown = kernels_by_name(arena, model, kernels);
  shown.count = MIN(shown.count, MAX_CHOICES_SHOWN);
  const Str *labels = variant_labels(cli_kernel_set(cli, model, shown));
  Table table = {.arena = arena, .indent = 2};
  VEC_EACH (const uint32_t, index, &shown) {
    const Kernel *kernel = &model->kernels.items[*index];
    table_row(&table);
    table_text(&table, STYLE_PLAIN,
               kernel->hash.len ? str_head(kernel->hash, KERNEL_SHORT_HASH) : kernel->origin);
    table_text(&table, STYLE_PLAIN, kernel->name);
    table_text(&table, STYLE_PLAIN, kernel->target.arch);
    table_text(&table, STYLE_PLAIN, variant_label_cut(arena, labels[*index]));
  }
  Term list = {.fd = -1};
  term_newline(&list);
  table_print(&table, &list);
  term_more(&list, 2, kernels.count, shown.count, ", which `irlens info` lists");
  return arena_str(arena, str_trim_right(buf_finish(&list.buf, arena)));
}

void cli_found_no_kernel(Cli *cli, const Model *model) {
  if (model_has_only_times(model))
    cli_fail(cli, "%s", only_times);
  if (!model->kernels.count)
    cli_fail(cli,
             model->logs.count
                 ? "this is a log, and holds no finished kernel; try `irlens passes %s`"
                 : "no kernel here was compiled; `irlens findings %s` shows what the compiler said",
             cli_quoted_operands(cli).ptr);
  Str wanted = cli_text(cli, "kernel"), name = str_before(wanted, ':');
  U32Vec named = kernels_select(&cli->arena, model, name);
  if (!named.count)
    cli_fail(cli, "no kernel has the name or hash '%.*s'. These are here:%s", STR_ARG(name),
             list_kernels(cli, model, kernels_select(&cli->arena, model, (Str){0})).ptr);
  Str unknown = selection_unknown_setting(&cli->arena, model, named, wanted);
  Str list = list_kernels(cli, model, named);
  if (unknown.len)
    cli_fail(cli, "none of these kernels records a setting '%.*s'%s:%s", STR_ARG(unknown),
             model->traces.count ? "" : "; only a capture or a trace has the constants", list.ptr);
  cli_fail(cli, "no variant matches '%s'. These are here:%s", wanted.ptr, list.ptr);
}

KernelSet cli_named_kernels(Cli *cli, const Model *model) {
  return cli_kernel_set(cli, model, kernels_select(&cli->arena, model, cli_text(cli, "kernel")));
}

KernelSet cli_kernels(Cli *cli, const Model *model) {
  KernelSet set = cli_named_kernels(cli, model);
  if (!set.kernels.count)
    cli_found_no_kernel(cli, model);
  return set;
}

const Kernel *cli_one_kernel(Cli *cli, const Model *model, LineQuery line) {
  KernelSet set = cli_kernels(cli, model);
  U32Vec chosen =
      set.kernels.count > 1 && line.line ? kernels_at_line(set, line).with_line : set.kernels;
  if (!chosen.count)
    cli_fail(cli, "none of the %u kernels has code from line %s", set.kernels.count,
             cli_text(cli, "line").ptr);
  if (chosen.count > 1)
    cli_fail(
        cli,
        "choose one of these %u kernels with --kernel HASH, NAME:TARGET or NAME:SETTING=VALUE, "
        "or by its path:%s",
        chosen.count, list_kernels(cli, model, chosen).ptr);
  return &model->kernels.items[chosen.items[0]];
}

static bool is_shell_safe(char c) {
  return char_is_word(c) || (c && strchr("./-+=:,@%", c));
}

Str shell_quote(Arena *arena, Str word) {
  if (str_is_all(word, is_shell_safe))
    return arena_str(arena, word);
  Buf quoted = {0};
  buf_add_char(&quoted, '\'');
  for (size_t i = 0; i < word.len; i++)
    buf_add(&quoted, word.ptr[i] == '\'' ? S("'\\''") : (Str){word.ptr + i, 1});
  buf_add_char(&quoted, '\'');
  return buf_finish(&quoted, arena);
}

Str cli_quoted_operands(Cli *cli) {
  enum { MAX_OPERANDS_SHOWN = 4 };
  if (cli->operands.count > MAX_OPERANDS_SHOWN)
    return S("PATH...");
  Buf words = {0};
  VEC_EACH (const char *, operand, &cli->operands)
    buf_item(&words, " ", "%s", shell_quote(&cli->arena, str_of(*operand)).ptr);
  return buf_finish(&words, &cli->arena);
}
