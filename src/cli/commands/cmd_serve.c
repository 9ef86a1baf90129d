#include "cli/page.h"
#include "serve/server.h"

#include <errno.h>
#include <unistd.h>

// A fixed first choice lets an SSH tunnel be set up once.
enum { USUAL_PORT = 7878 };

static void need_something(Cli *cli, const Edition *first) {
  if (first->is_preview || model_has_reports(first->model) || first->page.kernels.count)
    return;
  if (!first->model->kernels.count && !model_has_only_times(first->model))
    cli_found_nothing(cli, cli->operands.items, cli->operands.count);
  cli_found_no_kernel(cli, first->model);
}

// Another server may have the last port, and with it the token from any page that is still open.
static Server *listen_anew(Bookmark *bookmark, Figure port) {
  if (!bookmark_renew_token(bookmark))
    return NULL;
  bookmark->port = port.known ? (uint16_t)port.value : USUAL_PORT;
  Server *server = server_listen(bookmark);
  if (server || port.known)
    return server;
  bookmark->port = 0;
  return server_listen(bookmark);
}

static Server *listen_on(Cli *cli, Figure port) {
  Str path = bookmark_path(&cli->arena, cli->operands.items, cli->operands.count);
  Bookmark bookmark = {0};
  bool is_remembered = bookmark_read(path, &bookmark);
  bookmark.port = port.value ? (uint16_t)port.value : bookmark.port;
  Server *server = is_remembered ? server_listen(&bookmark) : NULL;
  if (!server && !(server = listen_anew(&bookmark, port)))
    cli_fail(cli, "cannot listen on port %u: %s", (unsigned)port.value, strerror(errno));
  if (!bookmark_write(&cli->arena, path, &bookmark))
    warn_harmless(&cli->warnings, "the URL will differ after a restart: cannot write %s: %s",
                  path.len ? path.ptr : "under $HOME", strerror(errno));
  return server;
}

static int run(Cli *cli) {
  Figure port = cli_number(cli, "port", 0, UINT16_MAX);
  cli_need_operands(cli);
  EditionInputs inputs = {cli->operands.items,          cli->operands.count,
                          cli_list(cli, "source-root"), cli_flag(cli, "no-source"),
                          cli_flag(cli, "whole-files"), cli_page(cli, NULL)};
  VEC_EACH (Str, root, &inputs.source_roots)
    if (access(root->ptr, R_OK) != 0)
      cli_fail(cli, "--source-root %s: %s", root->ptr, strerror(errno));
  if (cli_flag(cli, "watch") && !library_can_reread(&inputs))
    warn(&cli->warnings, "--watch does nothing here, because a pipe is read only once");
  Library *library = library_open(&inputs, cli_flag(cli, "watch"));
  const Edition *first = library_first(library);
  VEC_EACH (const Str, warning, &first->warnings.messages.texts)
    warn(&cli->warnings, "%s", warning->ptr);
  if (!cli_flag(cli, "watch"))
    need_something(cli, first);
  Server *server = listen_on(cli, port);

  cli_print_warnings(cli);
  term_printf(&cli->out, STYLE_PLAIN, "%s\n", server_url(&cli->arena, server).ptr);
  cli_note(cli, "Open that in a browser. Ctrl-C stops the server.");
  if (library_start(library))
    server_run(server, library, cli->jobs);
  cli_fail(cli, "the server stopped: %s", strerror(errno));
}

const Command command_serve = {
    .name = "serve",
    .rank = 31,
    .usage = "PATH... [--port N] [--watch]",
    .summary = "show the same page on loopback, loading on demand",
    .description =
        "Serves the page of `irlens report` for inputs of any size, and prints its URL. "
        "It listens on\n"
        "127.0.0.1 alone, and answers only to you, and to the random token in that URL. The same\n"
        "paths get the same URL again, so an open page and a bookmark outlast a restart.\n",
    .examples = "irlens serve trace.ndjson.gz\n"
                "irlens serve ~/.triton/cache --watch\n"
                "ssh -t -L 7878:127.0.0.1:7878 HOST irlens serve .triton/cache --port 7878\n",
    .shared = TAKES_KERNEL | TAKES_JOBS | TAKES_SOURCE,
    .options =
        (const Option[]){
            {"port", "p", "N", "the port; 0 takes any (default: the last one, else 7878, if free)"},
            {"watch", NULL, NULL, "pick up new compiles"},
            {"input", NULL, "IR", "the IR that a pass log started from"},
            {0},
        },
    .run = run,
};
