#include "cli/places.h"
#include "cli/print/kernel_print.h"
#include "query/show_json.h"

static Stage choose_stage(Cli *cli, const Kernel *kernel) {
  Str name = cli_text(cli, "stage");
  StrVec present = kernel_stage_names(&cli->arena, kernel);
  Stage chosen = stage_named(!name.ptr && present.count == 1 ? present.items[0] : name);
  if (chosen != STAGE_COUNT && kernel_has(kernel, chosen) && stage_is_text(chosen))
    return chosen;

  const char *stages = arena_printf(&cli->arena, "python%s%s", present.count ? ", " : "",
                                    strs_join(&cli->arena, present, ", ").ptr)
                           .ptr;
  if (!name.ptr)
    cli_usage_error(cli, "choose a stage with --stage: %s", stages);
  if (chosen == STAGE_SASS && kernel->target.vendor == VENDOR_NVIDIA)
    cli_fail(cli, "there is no SASS here, only %s. Triton writes it with TRITON_KERNEL_DUMP=1",
             stages);
  cli_fail(cli, "%.*s has no text stage '%s', only %s", STR_ARG(kernel->name), name.ptr, stages);
}

static void print_stage(Cli *cli, KernelView *view, Stage stage, LineQuery query) {
  const SourceMap *map = view_map(view, stage);
  Str *places = ARENA_NEW(&cli->arena, Str, map->sources.count);
  size_t place_width = 0;
  for (uint32_t i = 0; i < map->sources.count; i++)
    if (line_query_admits(query, map->sources.items[i])) {
      places[i] = frame_place(&cli->arena, source_user_frame(map->sources.items[i]));
      place_width = MAX(place_width, term_width(places[i]));
    }

  int number_width = (int)arena_printf(&cli->arena, "%u", map->line_count).len;
  Str rest = view_text(view, stage), line;
  for (uint32_t number = 1; number <= map->line_count && str_next_line(&rest, &line); number++) {
    if (!line_query_admits(query, source_map_at(map, number)))
      continue;
    Str place = places[map->lines[number - 1].source];
    term_printf(&cli->out, STYLE_DIM, "%*u  ", number_width, number);
    term_text(&cli->out, STYLE_PLACE, place);
    term_spaces(&cli->out, place_width ? place_width - term_width(place) + 2 : 0);
    term_line(&cli->out, STYLE_PLAIN, line);
  }
}

// Heads the lines that one Python line became, or says why there are none.
static void introduce_line(Cli *cli, KernelView *view, Stage stage, LineQuery query) {
  const SourceMap *map = view_map(view, stage);
  const Frame *match = NULL;
  bool names_a_file = false;
  VEC_EACH (const Source, source, &map->sources)
    for (const Frame *frame = source->frames; frame && frame < source->frames + source->count;
         frame++) {
      bool in_file = line_query_names_file(query, frame->file);
      names_a_file |= in_file;
      if (in_file && frame->line == query.line && (!match || source_is_library(match->file)))
        match = frame;
    }

  const char *title = stage_info(stage)->title;
  if (match && !cli->json) {
    term_text(&cli->out, STYLE_PLACE, place_to_open(&cli->arena, view_model(view), match));
    term_printf(&cli->out, STYLE_BOLD, "  %.*s\n", STR_ARG(view_python_line(view, match)));
  } else if (map->sources.count <= 1) {
    warn(&cli->warnings, "this %s records no source lines", title);
  } else if (!names_a_file) {
    warn(&cli->warnings, "no %s comes from a file named %.*s", title, STR_ARG(query.file));
  } else if (!match) {
    warn(&cli->warnings, "no %s comes from line %s", title, cli_text(cli, "line").ptr);
  }
}

static int show_python(Cli *cli, KernelView *view, LineQuery query) {
  StrVec files = view_files(view)->texts;
  uint32_t chosen = 0;
  while (chosen < files.count && !line_query_names_file(query, files.items[chosen]))
    chosen++;
  if (chosen == files.count)
    cli_fail(cli, "this kernel's locations name no %.*s",
             STR_ARG(query.file.len ? query.file : S("Python file")));
  PythonListing listing = python_listing_of(view, files.items[chosen], query);
  if (!listing.python.text.ptr)
    cli_fail(cli,
             "cannot read the kernel's code in %.*s; if it has moved, give its folder with "
             "--source-root",
             STR_ARG(listing.file));
  if (cli->json)
    json_python_lines(cli_json(cli), view, &listing);
  else
    print_python_listing(cli, &listing);
  return STATUS_OK;
}

static int run(Cli *cli) {
  LineQuery query = cli_line(cli);
  const Model *model = cli_load_operands(cli);
  const Kernel *kernel = cli_one_kernel(cli, model, query);
  KernelView *view = view_open(&cli->arena, model, kernel, &cli->warnings);
  if (str_eq(cli_text(cli, "stage"), S("python")))
    return show_python(cli, view, query);
  Stage stage = choose_stage(cli, kernel);
  if (!view_map(view, stage))
    return STATUS_UNUSABLE;

  if (query.line)
    introduce_line(cli, view, stage, query);
  if (cli->json)
    json_stage_lines(cli_json(cli), view, stage, query);
  else
    print_stage(cli, view, stage, query);
  return STATUS_OK;
}

const Command command_show = {
    .name = "show",
    .rank = 20,
    .usage = "PATH... --stage S [--line FILE:N]",
    .summary = "print one stage with its Python lines, or what one line became",
    .description =
        "Prints one stage of one kernel, each line beside the Python line that it came from.\n"
        "Code inlined from Triton's library, such as tl.sum, belongs to the line that called it.\n",
    .examples = "irlens show ~/.triton/cache --kernel softmax --stage ttgir\n"
                "irlens show ~/.triton/cache --stage ptx --line softmax.py:14\n"
                "irlens show ~/.triton/cache --kernel softmax --stage python\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"stage", "s", "S", "python, source, ttir, ttgir, llir, ptx, amdgcn or sass"},
            {"line", NULL, "FILE:N",
             "only the code that this Python line became; it also chooses the kernel"},
            {0},
        },
    .shows_one_text = true,
    .run = run,
};
