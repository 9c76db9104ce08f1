#include "sim/device/workers.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/bits.h"

/* A short spin bridges the gap between two epochs. Sleeping after it leaves a busy machine's cores
 * to those who have work. */
enum { SPINS = 4000 };

/* More would only wait for each other. */
enum { MOST_WORKERS = 256 };

struct worker {
    /* Its tasks are index, index + count, ...; this many are still to be taken. */
    _Alignas(CACHE_LINE) atomic_int left;
    struct workers *pool;
    unsigned index;
    pthread_t thread;
};

struct workers {
    unsigned count, started;
    pid_t process; /* a forked child has none of the threads */
    void (*task)(void *, unsigned, unsigned);
    void *context;
    unsigned tasks;
    bool backwards;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Alignas(CACHE_LINE) atomic_uint round;
    _Alignas(CACHE_LINE) atomic_uint rounds_done;
    atomic_uint unfinished, sleepers;
    atomic_bool stopping;
    struct worker each[];
};

static void await_change(struct workers *pool, atomic_uint *value, unsigned old)
{
    for (unsigned spin = 0; spin < SPINS; spin++) {
        if (atomic_load_explicit(value, memory_order_acquire) != old)
            return;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (*value == old)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

static void advance(struct workers *pool, atomic_uint *value)
{
    ++*value;
    if (pool->sleepers) {
        pthread_mutex_lock(&pool->lock);
        pthread_cond_broadcast(&pool->changed);
        pthread_mutex_unlock(&pool->lock);
    }
}

static unsigned share_of(const struct workers *pool, unsigned worker)
{
    return (pool->tasks + pool->count - 1 - worker) / pool->count;
}

/* A round ends when its tasks do, so a thread that the host is not running holds nobody up. */
static void work(struct workers *pool, unsigned self)
{
    for (unsigned step = 0; step < pool->count; step++) {
        struct worker *owner = &pool->each[(self + step) % pool->count];
        int left = owner->left;
        while (left > 0) {
            if (!atomic_compare_exchange_weak(&owner->left, &left, left - 1))
                continue;
            unsigned turn = pool->backwards ? (unsigned)left - 1
                                            : share_of(pool, owner->index) - (unsigned)left;
            pool->task(pool->context, owner->index + turn * pool->count, self);
            if (--pool->unfinished == 0)
                advance(pool, &pool->rounds_done);
            left = owner->left;
        }
    }
}

static void *serve(void *argument)
{
    struct worker *self = argument;
    struct workers *pool = self->pool;
    fesetenv(FE_DFL_ENV);
    for (unsigned round = pool->round; !pool->stopping; round = pool->round) {
        work(pool, self->index);
        await_change(pool, &pool->round, round);
    }
    return NULL;
}

struct workers *workers_create(unsigned count)
{
    cpu_set_t cores;
    if (!count)
        count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (unsigned)CPU_COUNT(&cores);
    count = min_u64(count, MOST_WORKERS);
    struct workers *pool = alloc_aligned(sizeof *pool + count * sizeof(struct worker));
    pool->count = count;
    pool->started = 1;
    pool->process = getpid();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    for (unsigned i = 0; i < count; i++) {
        pool->each[i].pool = pool;
        pool->each[i].index = i;
    }
    return pool;
}

void workers_destroy(struct workers *pool)
{
    if (pool && pool->process == getpid()) {
        pool->stopping = true;
        advance(pool, &pool->round);
        for (unsigned i = 1; i < pool->started; i++)
            pthread_join(pool->each[i].thread, NULL);
    }
    free(pool);
}

unsigned workers_count(const struct workers *pool)
{
    return pool->count;
}

void workers_run(struct workers *pool, unsigned tasks, bool backwards,
                 void (*task)(void *, unsigned, unsigned), void *context)
{
    if (pool->count == 1 || tasks <= 1) {
        for (unsigned index = 0; index < tasks; index++)
            task(context, backwards ? tasks - 1 - index : index, 0);
        return;
    }
    /* The tasks of a thread that cannot start go to the others. */
    while (pool->started < pool->count && !pthread_create(&pool->each[pool->started].thread, NULL,
                                                          serve, &pool->each[pool->started]))
        pthread_setname_np(pool->each[pool->started++].thread, "warpsim");

    unsigned done = pool->rounds_done;
    pool->task = task;
    pool->tasks = tasks;
    pool->backwards = backwards;
    pool->context = context;
    pool->unfinished = tasks;
    for (unsigned i = 0; i < pool->count; i++)
        pool->each[i].left = (int)share_of(pool, i);
    advance(pool, &pool->round);
    work(pool, 0);
    await_change(pool, &pool->rounds_done, done);
}
