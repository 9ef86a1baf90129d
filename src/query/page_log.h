// The pass log that a page shows, read once for all its routes.
#pragma once

#include "model/log/pipeline.h"
#include "query/route.h"

// NULL if the model has no log. For use in requests, once the routes are prepared.
const PassLog *page_pass_log(const Page *page);
