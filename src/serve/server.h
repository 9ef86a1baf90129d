// The page and its documents over HTTP, on loopback.
//
//   /TOKEN/             the page
//   /TOKEN/status       how far loading has come
//   /TOKEN/data/ROUTE   a document: see query/route.h
//
// A request never names a file. The token keeps other users of the machine out, and the check of
// the Host header keeps out web pages that point their own name at 127.0.0.1.
#pragma once

#include "serve/library.h"

typedef struct Server Server;

// Port 0 takes any free one. NULL, with errno set, on failure.
Server *server_listen(uint16_t port);
Str server_url(Arena *arena, const Server *server);
// Answers until the program ends. It returns only on failure, with errno set.
void server_run(Server *server, Library *library, unsigned jobs);
