// Brings a file or a pipe into memory.
#ifndef EW_INPUT_H
#define EW_INPUT_H

#include <stdbool.h>
#include <stddef.h>

// The bytes last until the command exits. Changing them does not change the file.
typedef struct {
    char *data;
    size_t size;
} Input;

// Maps a file, or reads a pipe to its end or until `is_hopeless` says that what has come so far
// will be refused whatever follows. "-" is standard input. Gives false and sets errno on failure.
bool read_input(const char *path, bool (*is_hopeless)(Input start), Input *input);

// Lets the caller change the bytes.
void make_writable(Input input);

#endif
