#include "lab/train/lapack.h"

#include <dlfcn.h>
#include <pthread.h>

static struct gj_lapack lapack;
static struct gj_error failure;

// BLAS comes with LAPACKE, which depends on it. Neither is unloaded again.
static void load(void)
{
    void *const library = dlopen("liblapacke.so.3", RTLD_NOW);
    if (library)
        lapack.add_products = dlsym(library, "cblas_dsyrk");
    if (lapack.add_products)
        lapack.solve_positive = dlsym(library, "LAPACKE_dposv");
    if (!lapack.solve_positive)
        gj_fail(&failure, "training needs LAPACKE (the package liblapacke): %s", dlerror());
}

const struct gj_lapack *gj_lapack_load(struct gj_error *error)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
    if (lapack.solve_positive)
        return &lapack;
    *error = failure;
    return NULL;
}
