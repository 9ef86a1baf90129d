// The web page without its data, as web/build.js made it.
#pragma once

#include "base/str.h"

// The data goes between the two.
typedef struct {
  Str before, after;
} PageTemplate;

PageTemplate page_template(void);
