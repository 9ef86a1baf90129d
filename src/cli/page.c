#include "cli/page.h"

#include "cli/output.h"
#include "report/report.h"

#include <errno.h>
#include <unistd.h>

Page cli_page(Cli *cli, const Model *model) {
  Page page = {model, .wanted = cli_text(cli, "kernel"), .start_ir = cli_text(cli, "input"),
               .jobs = cli->jobs};
  VEC_EACH (const char *, operand, &cli->operands)
    VEC_PUSH(&cli->arena, &page.inputs, str_of(*operand));
  if (page.start_ir.len && !str_eq(page.start_ir, S("-")) && access(page.start_ir.ptr, R_OK) != 0)
    cli_fail(cli, "--input %s: %s", page.start_ir.ptr, strerror(errno));
  if (model)
    page.kernels = (model_has_reports(model) ? cli_named_kernels : cli_kernels)(cli, model).kernels;
  return page;
}

bool cli_write_report(Cli *cli, Page *page, const char *path) {
  if (!cli_may_write(cli, OUTPUT_REPORT, path, NULL, 0))
    return false;
  StrVec text = report_build(&cli->arena, page, &cli->warnings);
  if (!text.count)
    return cli_error(cli,
                     "this is too much for one page, which holds %d MiB, made from at most %d MiB "
                     "of IR. Choose kernels with --kernel, or open it all with `irlens serve`",
                     REPORT_MAX_BYTES >> 20, REPORT_MAX_STAGE_BYTES >> 20);
  text = report_seal(&cli->arena, text);
  if (!cli_write(cli, OUTPUT_REPORT, path, text.items, text.count))
    return false;
  size_t bytes = 0;
  VEC_EACH (Str, part, &text)
    bytes += part->len;
  if (strcmp(path, "-") != 0)
    cli_note(cli, "Wrote %s (%.1f MB)", path, (double)bytes / 1e6);
  return true;
}
