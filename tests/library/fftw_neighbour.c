// fftw_neighbour LIBRARY: a program that uses FFTW's planner on one thread, with no lock of its
// own, while it creates instances on another. Then it unloads the library and plans on.
#include <dlfcn.h>
#include <fftw3.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

enum { N_INSTANCES = 150, MOST_POINTS = 1024 };

static atomic_bool done;

static void plan_once(int size)
{
    static float samples[MOST_POINTS];
    static fftwf_complex spectrum[MOST_POINTS];
    fftwf_destroy_plan(fftwf_plan_dft_r2c_1d(size, samples, spectrum, FFTW_ESTIMATE));
    fftwf_destroy_plan(fftwf_plan_dft_c2r_1d(size, spectrum, samples, FFTW_ESTIMATE));
}

static void *keep_planning(void *unused)
{
    for (int i = 0; !done; i++)
        plan_once(32 * (1 + i % (MOST_POINTS / 32)));
    return unused;
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library) {
        fprintf(stderr, "cannot load the library: %s\n", argc == 2 ? dlerror() : "name it");
        return 1;
    }
    void *(*create)(double) = (void *(*)(double))dlsym(library, "gjbeam_create");
    void (*destroy)(void *) = (void (*)(void *))dlsym(library, "gjbeam_destroy");
    pthread_t neighbour;
    pthread_create(&neighbour, NULL, keep_planning, NULL);
    int n_made = 0;
    for (void *beam; n_made < N_INSTANCES && (beam = create(8000 * (1 + n_made % 6))); n_made++)
        destroy(beam);
    done = true;
    pthread_join(neighbour, NULL);

    dlclose(library);
    plan_once(MOST_POINTS);
    return n_made != N_INSTANCES;
}
