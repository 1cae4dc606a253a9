#include "support/unit.h"

#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>

#define JOBS 500
#define NEVER UINT64_MAX

typedef struct {
    uint64_t number, square;
    bl_buf owned; /* so that a job that is not released shows as a leak */
} square_job;

typedef struct {
    uint64_t work_fails_from, finish_fails_at;
    uint64_t finished;
    pthread_t caller;
} plan;

static const char *const thread_counts[] = {"1", "2", "3", "64"};

static bl_status work(void *context, void *data, bl_error *error) {
    const plan *run = context;
    square_job *job = data;
    uint64_t seed = job->number;
    if (unit_below(&seed, 20) == 0)
        sched_yield();
    bl_buf_add_byte(&job->owned, '.');
    job->square = job->number * job->number;
    if (job->number >= run->work_fails_from)
        return bl_fail(error, BL_NO, "work", "job %zu", (size_t)job->number);
    return BL_OK;
}

static bl_status finish(void *context, void *data, bl_error *error) {
    plan *run = context;
    const square_job *job = data;
    assert_true(pthread_equal(pthread_self(), run->caller));
    assert_int_equal(job->square, run->finished * run->finished);
    if (job->number == run->finish_fails_at)
        return bl_fail(error, BL_TROUBLE, "finish", "job %zu", (size_t)job->number);
    run->finished++;
    return BL_OK;
}

static void release(void *job) {
    bl_buf_free(&((square_job *)job)->owned);
}

static bl_status run_jobs(plan *run, const char *threads, bl_error *error) {
    assert_int_equal(setenv("BENCHLOG_THREADS", threads, 1), 0);
    run->caller = pthread_self();
    bl_pipeline *pipeline =
        bl_pipeline_new(&(bl_stages){sizeof(square_job), work, finish, release}, run);
    bl_status status = BL_OK;
    for (uint64_t number = 0; number < JOBS && status == BL_OK; number++) {
        ((square_job *)bl_pipeline_job(pipeline))->number = number;
        status = bl_pipeline_submit(pipeline, error);
        if (status == BL_OK && number % 100 == 99)
            status = bl_pipeline_drain(pipeline, error);
    }
    bl_pipeline_free(pipeline);
    return status;
}

static void jobs_finish_in_order_on_the_calling_thread(void **state) {
    bl_error error;
    (void)state;
    for (size_t i = 0; i < BL_COUNT(thread_counts); i++) {
        plan run = {NEVER, NEVER};
        assert_ok(run_jobs(&run, thread_counts[i], &error), &error);
        assert_int_equal(run.finished, JOBS);
    }
}

static void the_earliest_failed_job_is_reported_and_none_after_it_finishes(void **state) {
    bl_error error;
    (void)state;
    for (size_t i = 0; i < BL_COUNT(thread_counts); i++) {
        plan run = {137, NEVER};
        assert_fails(run_jobs(&run, thread_counts[i], &error), &error, BL_NO, "work");
        assert_string_equal(error.message, "job 137");
        assert_int_equal(run.finished, 137);
    }
}

static void a_failed_finish_comes_before_a_later_failed_job(void **state) {
    bl_error error;
    (void)state;
    for (size_t i = 0; i < BL_COUNT(thread_counts); i++) {
        plan run = {42, 41};
        assert_fails(run_jobs(&run, thread_counts[i], &error), &error, BL_TROUBLE, "finish");
        assert_int_equal(run.finished, 41);
    }
}

/* Ends only once every thread is in a job. */
static bl_status meet(void *context, void *job, bl_error *error) {
    (void)job, (void)error;
    (void)pthread_barrier_wait(context);
    return BL_OK;
}

static bl_status do_nothing(void *context, void *job, bl_error *error) {
    (void)context, (void)job, (void)error;
    return BL_OK;
}

static void as_many_jobs_run_at_once_as_there_are_threads(void **state) {
    static const bl_stages stages = {
        .job_size = sizeof(square_job), .work = meet, .finish = do_nothing, .release = release};
    pthread_barrier_t all;
    bl_error error;
    (void)state;
    assert_int_equal(setenv("BENCHLOG_THREADS", "20", 1), 0);
    assert_int_equal(pthread_barrier_init(&all, NULL, 20), 0);
    bl_pipeline *pipeline = bl_pipeline_new(&stages, &all);
    for (int i = 0; i < 20; i++) {
        (void)bl_pipeline_job(pipeline);
        assert_ok(bl_pipeline_submit(pipeline, &error), &error);
    }
    assert_ok(bl_pipeline_drain(pipeline, &error), &error);
    bl_pipeline_free(pipeline);
    assert_int_equal(pthread_barrier_destroy(&all), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_finish_in_order_on_the_calling_thread),
        cmocka_unit_test(the_earliest_failed_job_is_reported_and_none_after_it_finishes),
        cmocka_unit_test(a_failed_finish_comes_before_a_later_failed_job),
        cmocka_unit_test(as_many_jobs_run_at_once_as_there_are_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
