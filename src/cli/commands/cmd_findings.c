#include "cli/print/annotations_print.h"
#include "cli/print/findings_print.h"

#include "cli/explain_options.h"
#include "query/findings_json.h"

static int run(Cli *cli) {
  Format format = cli_format(cli);
  Settings settings = format ? cli_settings(cli) : (Settings){0};
  cli_explain_options(cli);
  LineQuery line = cli_line(cli);
  const Model *model = cli_load_operands(cli);
  Given given = cli_given(cli, model);
  bool has_kernels = given.set.kernels.count > 0;
  if (line.line)
    given_keep_line(&given, line);
  Ranking ranking = cli_rank_findings(&given);
  if (!has_kernels && ranking_is_blank(&ranking) &&
      !(line.line && given.intake.messages.failures.count))
    cli_found_no_kernel(cli, model);
  if (cli->json) {
    json_findings(cli_json(cli), model, &ranking);
  } else if (format) {
    Annotations annotations = annotations_of_findings(given.set, &ranking, &settings.waivers,
                                                      str_of(cli->operands.items[0]));
    print_annotations(cli, &annotations, format);
  } else {
    print_finding_list(cli, model, &ranking, UINT32_MAX);
  }
  if (ranking_is_blank(&ranking) && line.line && !given.set.kernels.count)
    warn(&cli->warnings, "no kernel has code from line %s", cli_text(cli, "line").ptr);
  else if (ranking_is_blank(&ranking))
    cli_fail(cli,
             "findings need a kernel's TTIR, TTGIR or register count, and these files hold none");
  return STATUS_OK;
}

const Command command_findings = {
    .name = "findings",
    .rank = 12,
    .usage = "PATH... [--line FILE:N]",
    .summary = "list all that is worth changing, the most costly first",
    .description =
        "Defects come first: failed compiles, and kernels that cannot launch or that miss their "
        "tensors.\n"
        "The rest go by the estimated time that their fix saves over the run, and their severity "
        "by the\n"
        "gain for their kernel. Without recorded launches, both come from counting instructions.\n"
        "Triton's own warnings, and what could not be judged, follow.\n"
        "With --format, what is waived as for `irlens check` is left out.\n",
    .examples = "irlens findings ~/.triton/cache\n"
                "irlens findings ~/.triton/cache --kernel matmul --json\n",
    .shared = TAKES_ALL,
    .options = (const Option[]){{"line", NULL, "FILE:N",
                                 "only those whose trouble or cause is on this Python line"},
                                GATE_OPTIONS,
                                EXPLAIN_OPTIONS,
                                CARD_OPTION,
                                {0}},
    .run = run,
};
