// A kernel's number is in the page's URL and in the browser's history, so a new compile should not
// change it.
#pragma once

#include "model/model.h"

// Moves the kernels that `earlier` also has to the front, in its order. Call it before anything
// but the model itself holds a kernel's index.
void order_like(Model *model, const Model *earlier);
