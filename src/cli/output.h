// Writes files so that each is replaced whole or not at all, and none before all are written.
#ifndef EW_OUTPUT_H
#define EW_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Output Output;

// Starts a new version of `path`. "-" is standard output. These calls fail as `fail` does.
Output *open_output(const char *path);

// Whether it is a pipe, a device or standard output, where a write cannot be taken back.
bool is_stream(const Output *output);

// Claims the disk space for `size` bytes, so that a full disk shows before the work is done.
void reserve_output(Output *output, size_t size);

void write_output(Output *output, const void *data, size_t size);

// Puts every opened output in its place.
void commit_outputs(void);

#endif
