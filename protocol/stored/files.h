// Small files that are read and replaced whole.
#pragma once

#include "dsp/base/error.h"

#include <limits.h>
#include <stddef.h>

// Writes "folder/name" into `path`. False if that is too long.
bool gj_path_join(char path[PATH_MAX], const char *folder, const char *name,
                  struct gj_error *error);

// Makes the folder and its missing parents, for their owner alone.
bool gj_folder_make(const char *path, struct gj_error *error);

// The contents with a NUL after them, to be freed. NULL, with the cause and errno, if the file
// cannot be read, is no regular file (EINVAL), or is longer than `most_bytes` (EFBIG).
char *gj_file_read(const char *path, size_t most_bytes, size_t *size, struct gj_error *error);

// The length of the byte-order mark that some editors put before UTF-8 text: 3 or 0.
size_t gj_file_mark_size(const char *text, size_t size);

// Whatever happens, a power cut included, the file holds its old contents or the new ones. Only
// its owner can read it; root gives it to the folder's owner, so that a service can read what
// `sudo gjbeam` writes. Waits for the disk. One writer at a time for each path.
bool gj_file_replace(const char *path, const void *bytes, size_t size, struct gj_error *error);
