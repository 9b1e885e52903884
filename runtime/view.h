// Checks the views of a call against its kernel, and reads its params.
#ifndef EW_VIEW_H
#define EW_VIEW_H

#include "abi.h"

// On success every tensor has its argument's dtype and broadcasts to the last view's shape, and its
// size in elements and its span in bytes fit an int64_t with room to spare.
ew_status ew_rt_check_tensors(const ew_signature *signature, const ew_view *views, ew_error *error);

// Stores a param in `slot`, as a loop reads it. Needs the default floating-point mode.
ew_status ew_rt_read_param(const ew_argument *argument, const ew_view *view, uint64_t *slot,
                           ew_error *error);

#endif
