// Results that are slow to work out, kept as bytes for whichever thread asks next. It holds a few
// megabytes, and then takes no more, so a result must be the same if it is worked out again.
#pragma once

#include "base/str.h"

typedef struct Store Store;

Store *store_new(void);
void store_free(Store *store);
// These two take NULL, which keeps nothing.
// The zero Str if the key is absent. The bytes live as long as the store, and are not aligned.
Str store_get(Store *store, Str key);
// Copies both.
void store_put(Store *store, Str key, Str bytes);
