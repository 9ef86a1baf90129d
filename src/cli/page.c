#include "cli/page.h"

#include "cli/output.h"
#include "report/report.h"

#include <errno.h>
#include <unistd.h>

Page cli_page_options(Cli *cli) {
  Page page = {
      .wanted = cli_text(cli, "kernel"), .start_ir = cli_text(cli, "input"), .jobs = cli->jobs};
  VEC_EACH (const char *, operand, &cli->operands)
    VEC_PUSH(&cli->arena, &page.inputs, str_of(*operand));
  return page;
}

bool cli_check_start_ir(Cli *cli) {
  Str input = cli_text(cli, "input");
  return !input.len || str_eq(input, S("-")) || access(input.ptr, R_OK) == 0 ||
         !cli_fail(cli, "--input %s: %s", input.ptr, strerror(errno));
}

bool cli_page(Cli *cli, const Model *model, Page *page) {
  *page = cli_page_options(cli);
  page->model = model;
  if (!cli_check_start_ir(cli))
    return false;
  page->kernels = (model_has_reports(model) ? cli_named_kernels : cli_kernels)(cli, model).kernels;
  return page->kernels.count || model_has_reports(model);
}

int cli_write_report(Cli *cli, Page *page, const char *path) {
  if (!cli_may_write(cli, OUTPUT_REPORT, path, NULL, 0))
    return STATUS_UNUSABLE;
  StrVec text = report_build(&cli->arena, page, &cli->warnings);
  if (!text.count)
    return cli_fail(cli,
                    "this is too much for one page, which holds %d MiB, made from at most %d MiB "
                    "of IR. Choose kernels with --kernel, or open it all with `irlens serve`",
                    REPORT_MAX_BYTES >> 20, REPORT_MAX_STAGE_BYTES >> 20);
  text = report_seal(&cli->arena, text);
  if (!cli_write(cli, OUTPUT_REPORT, path, text.items, text.count))
    return STATUS_UNUSABLE;
  size_t bytes = 0;
  VEC_EACH (Str, part, &text)
    bytes += part->len;
  if (strcmp(path, "-") != 0)
    cli_note(cli, "Wrote %s (%.1f MB)", path, (double)bytes / 1e6);
  return STATUS_OK;
}
