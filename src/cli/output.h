// Writes files so that each is replaced whole or not at all, and none before all are written.
#ifndef EW_OUTPUT_H
#define EW_OUTPUT_H

#include <stddef.h>

typedef struct Output Output;

// Starts a new version of `path`. "-" is standard output. These calls fail as fail_fault does.
Output *open_output(const char *path);

// Either gives memory for the whole of the output, to be filled before the commit. The disk space
// is claimed at once, so that a full disk shows before the work is done.
char *map_output(Output *output, size_t size);

// Or adds to the end of the output.
void write_output(Output *output, const void *data, size_t size);

// Says that `path` is an input. What replaces it must reach the disk before the old one goes.
void protect_input(const char *path);

// Puts every opened output in its place.
void commit_outputs(void);

#endif
