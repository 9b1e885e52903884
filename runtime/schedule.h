// Runs a kernel over a whole nest, with threads, stages and streaming stores where they pay.
#ifndef EW_SCHEDULE_H
#define EW_SCHEDULE_H

#include "nest.h"

// Work is the time that one core takes, in units of ew_kernel.cost: about 200 to the nanosecond.
enum {
    WORK_PER_BYTE = 3,          // read or written, from L3, as at the sizes where threads pay
    WORK_PER_THREAD = 10000000, // waking a thread costs the caller up to a twentieth of this
    WORK_FOR_STAGES = 200000,   // less does not repay the planning of stages
    STREAM_BYTES = 48 << 20,    // operands as large as this do not stay in the cache
};

typedef enum {
    PASS_WRITE,     // to outputs that overlap no input
    PASS_OVERWRITE, // to outputs that do, and so are in the cache once the inputs are read
    PASS_DRY,       // write nothing, and find out whether some element fails
    PASS_LOCATE,    // likewise, and give the index of the first; other passes give -1
} Pass;

// Needs a merged nest of the kernel's arguments, and leaves it as it was. It writes nothing if it
// returns EW_ERROR_MEMORY.
ew_status ew_rt_schedule(const ew_kernel *kernel, const Nest *nest, Pass pass,
                         const ew_call_options *options, ew_fault *fault);

#endif
