#include "serve/server.h"

#include "io/gzip.h"
#include "report/template.h"
#include "serve/peer.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <event2/thread.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_HEADER_BYTES = 64 << 10, IDLE_SECONDS = 60, ACCEPT_PAUSE_US = 100000 };
// More than there may be cores, so that a quick document does not wait behind slow ones.
enum { MIN_WORKERS = 4 };
enum { HTTP_REFUSED = 403, HTTP_CONFLICT = 409 };

// One document, made by a worker. Only the event loop touches `request`.
typedef struct {
  struct evhttp_request *request;
  char *route, *numbering;
  bool compress;
  Outcome outcome;
  Buf body;
} Job;

struct Server {
  struct event_base *events;
  struct evhttp *http;
  Library *library;
  Bookmark bookmark;
  int peers;   // see peer.h
  int jobs[2]; // a pipe of pointers, from the event loop to the workers
};

static void add_header(struct evhttp_request *request, const char *name, const char *value) {
  evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

static Str header(struct evhttp_request *request, const char *name) {
  return str_of(evhttp_find_header(evhttp_request_get_input_headers(request), name));
}

// The reply waits in libevent's buffers, so a client that reads slowly holds up no one.
static void reply(struct evhttp_request *request, int code, const char *type, Str body) {
  add_header(request, "Content-Type", type);
  add_header(request, "Cache-Control", "no-store");
  add_header(request, "Referrer-Policy", "no-referrer");
  add_header(request, "X-Content-Type-Options", "nosniff");
  add_header(request, "X-Frame-Options", "DENY");
  if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
    evbuffer_add(evhttp_request_get_output_buffer(request), body.ptr, body.len);
  evhttp_send_reply(request, code, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int code, const char *why) {
  reply(request, code, "text/plain; charset=utf-8", str_of(why));
}

// If the client has gone meanwhile, libevent has kept the request for this call to free.
static void finish_job(evutil_socket_t unused, short what, void *context) {
  (void)unused, (void)what;
  Job *job = context;
  if (job->outcome == OUTCOME_FOUND && job->compress)
    add_header(job->request, "Content-Encoding", "gzip");
  if (job->outcome == OUTCOME_FOUND)
    reply(job->request, HTTP_OK, "application/json", buf_str(&job->body));
  else if (job->outcome == OUTCOME_OUTDATED)
    refuse(job->request, HTTP_CONFLICT, "The kernels have other numbers now.\n");
  else
    refuse(job->request, HTTP_NOTFOUND, "There is no such document.\n");
  buf_free(&job->body);
  free(job->route);
  free(job->numbering);
  free(job);
}

static void *work(void *context) {
  Server *server = context;
  for (Job *job; read(server->jobs[0], &job, sizeof(Job *)) > 0;) {
    job->outcome =
        library_answer(server->library, str_of(job->route), str_of(job->numbering), &job->body);
    if (job->outcome == OUTCOME_FOUND && job->compress) {
      Buf plain = job->body;
      job->body = (Buf){0};
      gzip_append(&job->body, buf_str(&plain));
      buf_free(&plain);
    }
    if (event_base_once(server->events, -1, EV_TIMEOUT, finish_job, job, NULL) != 0)
      out_of_memory();
  }
  return NULL;
}

static void add_job(Server *server, struct evhttp_request *request, const char *encoded_route) {
  Job *job = xcalloc(1, sizeof *job);
  job->request = request;
  job->route = evhttp_uridecode(encoded_route, 0, NULL);
  const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
  job->numbering = query ? evhttp_uridecode(query, 0, NULL) : NULL;
  job->compress = str_contains(header(request, "Accept-Encoding"), S("gzip"));
  if (write(server->jobs[1], &job, sizeof(Job *)) < 0)
    out_of_memory();
}

// The report's page, with its policy opened to this server alone.
static void build_page(Buf *page) {
  PageTemplate template = page_template();
  Str closed = S("default-src 'none';");
  size_t at = str_find(template.before, closed) + closed.len;
  buf_add(page, str_head(template.before, at));
  buf_add(page, S(" connect-src 'self';"));
  buf_add(page, str_drop(template.before, at));
  buf_add(page, S("<template id=\"served\"></template>"));
  buf_add(page, template.script);
  buf_add(page, template.after);
}

// Any port will do: an SSH tunnel may give the browser another.
static bool is_loopback_host(Str host) {
  static const Str names[] = {S_INIT("127.0.0.1"), S_INIT("localhost"), S_INIT("[::1]")};
  size_t colon = str_find_last_char(host, ':');
  if (colon != STR_NONE && strspn(host.ptr + colon + 1, "0123456789") == host.len - colon - 1)
    host.len = colon;
  return str_is_any(host, names, COUNT_OF(names));
}

// Takes the same time wherever the first wrong character is.
static bool eat_token(const Server *server, Str *path) {
  size_t length = TOKEN_DIGITS;
  if (!str_eat(path, S("/")) || path->len < length)
    return false;
  unsigned difference = 0;
  for (size_t i = 0; i < length; i++)
    difference |= (unsigned)(path->ptr[i] ^ server->bookmark.token[i]);
  *path = str_drop(*path, length);
  return !difference;
}

static bool is_from_other_user(const Server *server, struct evhttp_request *request) {
  struct evhttp_connection *connection = evhttp_request_get_connection(request);
  return peer_is_other_user(server->peers,
                            bufferevent_getfd(evhttp_connection_get_bufferevent(connection)));
}

static void on_request(struct evhttp_request *request, void *context) {
  Server *server = context;
  Str path = str_of(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)));
  Buf body = {0};
  if (!is_loopback_host(header(request, "Host"))) {
    refuse(request, HTTP_REFUSED, "irlens answers only as 127.0.0.1 or localhost.\n");
  } else if (!eat_token(server, &path)) {
    refuse(request, HTTP_REFUSED,
           "This `irlens serve` has another URL, because it shows other paths or is someone "
           "else's. Open the whole URL that yours printed.\n");
  } else if (is_from_other_user(server, request)) {
    refuse(request, HTTP_REFUSED, "irlens answers only the user who started it.\n");
  } else if (!path.len) {
    buf_printf(&body, "%s/%c", server->bookmark.token, '\0');
    add_header(request, "Location", body.ptr);
    refuse(request, HTTP_MOVETEMP, "The URL ends in a slash.\n");
  } else if (str_eq(path, S("/"))) {
    build_page(&body);
    reply(request, HTTP_OK, "text/html; charset=utf-8", buf_str(&body));
  } else if (str_eq(path, S("/status"))) {
    library_status(server->library, &body);
    reply(request, HTTP_OK, "application/json", buf_str(&body));
  } else if (str_eat(&path, S("/data/"))) {
    add_job(server, request, path.ptr);
  } else {
    refuse(request, HTTP_NOTFOUND, "There is no such page.\n");
  }
  buf_free(&body);
}

static void resume_accepting(evutil_socket_t unused, short what, void *listener) {
  (void)unused, (void)what;
  evconnlistener_enable(listener);
}

// Out of descriptors, accept fails again at once for as long as a client waits.
static void pause_accepting(struct evconnlistener *listener, void *http) {
  (void)http;
  evconnlistener_disable(listener);
  if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting, listener,
                      &(struct timeval){.tv_usec = ACCEPT_PAUSE_US}) != 0)
    out_of_memory();
}

static bool bind_loopback(Server *server, uint16_t port) {
  struct evhttp_bound_socket *bound =
      evhttp_bind_socket_with_handle(server->http, "127.0.0.1", port);
  struct sockaddr_in address = {0};
  socklen_t size = sizeof address;
  if (!bound ||
      getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address, &size) != 0)
    return false;
  evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), pause_accepting);
  server->bookmark.port = ntohs(address.sin_port);
  return true;
}

Server *server_listen(Bookmark *bookmark) {
  Server *server = xcalloc(1, sizeof *server);
  if (evthread_use_pthreads() != 0 || !(server->events = event_base_new()) ||
      !(server->http = evhttp_new(server->events)))
    out_of_memory();
  evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
  evhttp_set_max_headers_size(server->http, MAX_HEADER_BYTES);
  evhttp_set_max_body_size(server->http, 0);
  evhttp_set_timeout(server->http, IDLE_SECONDS);
  evhttp_set_gencb(server->http, on_request, server);
  server->bookmark = *bookmark;
  if (bind_loopback(server, bookmark->port)) {
    server->peers = peer_directory_open();
    *bookmark = server->bookmark;
    return server;
  }
  int error = errno;
  evhttp_free(server->http);
  event_base_free(server->events);
  free(server);
  errno = error;
  return NULL;
}

Str server_url(Arena *arena, const Server *server) {
  return arena_printf(arena, "http://127.0.0.1:%u/%s/", server->bookmark.port,
                      server->bookmark.token);
}

void server_run(Server *server, Library *library, unsigned jobs) {
  server->library = library;
  signal(SIGPIPE, SIG_IGN);
  if (pipe(server->jobs) != 0)
    return;
  for (unsigned i = 0; i < MAX(jobs, MIN_WORKERS); i++) {
    pthread_t thread;
    if ((errno = pthread_create(&thread, NULL, work, server)))
      return;
  }
  event_base_dispatch(server->events);
}
