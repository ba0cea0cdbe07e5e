// Stands in for the allocator and the mutex calls, for every library in the process, and counts
// the calls made from within gj_engine_process.
#include "tests/engine/shuffle.h"
#include "tests/support/check.h"

#include <dlfcn.h>
#include <fftw3.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#endif

static volatile bool watching;
static volatile unsigned allocator_calls, mutex_calls;

// A sanitizer needs these names for itself.
#ifndef SANITIZED

// Defines `name` to count itself and then call the C library's.
#define INTERPOSE(counter, type, name, parameters, arguments) \
    type name parameters \
    { \
        static __typeof__(name) *real; \
        (counter) += watching; \
        if (!real) \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
        return real arguments; \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' are reserved
// clang-format off
INTERPOSE(allocator_calls, void *, malloc, (size_t size), (size))
INTERPOSE(allocator_calls, void *, calloc, (size_t count, size_t size), (count, size))
INTERPOSE(allocator_calls, void *, realloc, (void *block, size_t size), (block, size))
INTERPOSE(allocator_calls, void *, memalign, (size_t align, size_t size), (align, size))
INTERPOSE(allocator_calls, void *, aligned_alloc, (size_t align, size_t size), (align, size))
INTERPOSE(allocator_calls, int, posix_memalign, (void **to, size_t align, size_t size),
          (to, align, size))
INTERPOSE(allocator_calls, void, free, (void *block), (block))
INTERPOSE(mutex_calls, int, pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex))
INTERPOSE(mutex_calls, int, pthread_mutex_trylock, (pthread_mutex_t *mutex), (mutex))
INTERPOSE(mutex_calls, int, pthread_mutex_unlock, (pthread_mutex_t *mutex), (mutex))
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif

static void the_watch_sees_calls_from_libraries(void **state)
{
    (void)state;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    watching = true;
    fftwf_free(fftwf_malloc(64));
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    watching = false;
    assert_int_equal(allocator_calls, 2);
    assert_int_equal(mutex_calls, 2);
}

static void the_audio_thread_neither_allocates_nor_locks(void **state)
{
    (void)state;
    // Between them these rates use every size of transform.
    static const double rates[] = {8000,  10000, 11025, 16000, 22050, 24000,  32000,  40000,
                                   44100, 48000, 64000, 88200, 96000, 128000, 160000, 192000};
    allocator_calls = mutex_calls = 0;
    for (size_t i = 0; i < sizeof rates / sizeof rates[0]; i++) {
        struct shuffle shuffle = shuffle_start(rates[i]);
        shuffle.random.state += i;
        const int n_changes = rates[i] == 48000 ? 300 : 20;
        for (int change = 0; change < n_changes; change++) {
            watching = true;
            for (int block = 0; block < 1 + (int)rates[i] / 10000; block++)
                shuffle_play(shuffle.engine, &shuffle.random, 500);
            watching = false;
            shuffle_step(&shuffle);
            gj_engine_report(shuffle.engine);
        }
        assert_at_least(shuffle.collected, 1);
        gj_engine_destroy(shuffle.engine);
        if (allocator_calls + mutex_calls > 0)
            fail_msg("at %g Hz: %u calls of the allocator, %u of a mutex", rates[i],
                     allocator_calls, mutex_calls);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_watch_sees_calls_from_libraries),
        cmocka_unit_test(the_audio_thread_neither_allocates_nor_locks),
    };
#ifdef SANITIZED
    (void)tests;
    print_message("Skipped: a sanitizer has taken over the allocator.\n");
    return 77;
#else
    return cmocka_run_group_tests(tests, NULL, NULL);
#endif
}
