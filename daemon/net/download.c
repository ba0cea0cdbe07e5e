#include "daemon/net/download.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 256 * 1024 };

struct download {
    struct job job;
    struct worker *disk;
    loop_callback *on_read; // NULL once closed
    void *context;
    bool reading; // and the rest is the worker's

    int fd;
    uint64_t size, offset;
    size_t n_read, n_taken;
    char chunk[CHUNK_BYTES];
};

// The last close of a deleted file frees its blocks, which takes as long as the disk likes.
static void close_file(struct job *job)
{
    close(((struct download *)job)->fd);
}

static void file_closed(struct job *job)
{
    free(job);
}

static void start_closing(struct download *download)
{
    download->job = (struct job){.run = close_file, .finish = file_closed};
    worker_submit(download->disk, &download->job);
}

static void read_chunk(struct job *job)
{
    struct download *download = (struct download *)job;
    struct stat file;
    if (download->offset == 0 && fstat(download->fd, &file) == 0)
        download->size = (uint64_t)file.st_size;
    const ssize_t n_read =
        pread(download->fd, download->chunk, CHUNK_BYTES, (off_t)download->offset);
    download->n_read = n_read > 0 ? (size_t)n_read : 0;
    download->n_taken = 0;
    download->offset += download->n_read;
}

static void chunk_read(struct job *job)
{
    struct download *download = (struct download *)job;
    download->reading = false;
    if (download->on_read)
        download->on_read(download->context);
    else
        start_closing(download);
}

static void start_reading(struct download *download)
{
    download->reading = true;
    download->job = (struct job){.run = read_chunk, .finish = chunk_read};
    worker_submit(download->disk, &download->job);
}

struct download *download_open(struct worker *disk, int fd, loop_callback *on_read, void *context)
{
    struct download *download = calloc(1, sizeof *download);
    if (!download) {
        close(fd);
        return NULL;
    }
    download->disk = disk;
    download->on_read = on_read;
    download->context = context;
    download->fd = fd;
    start_reading(download);
    return download;
}

void download_close(struct download *download)
{
    if (!download)
        return;
    download->on_read = NULL;
    if (!download->reading)
        start_closing(download);
}

uint64_t download_size(const struct download *download)
{
    return download->size;
}

ssize_t download_take(struct download *download, void *bytes, size_t size)
{
    if (download->reading)
        return 0;
    if (download->n_taken == download->n_read)
        return -1;
    size = MIN(size, download->n_read - download->n_taken);
    memcpy(bytes, download->chunk + download->n_taken, size);
    download->n_taken += size;
    if (download->n_taken == download->n_read && download->offset < download->size)
        start_reading(download);
    return (ssize_t)size;
}
