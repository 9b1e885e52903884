// Splits a nest into blocks, which threads take in turn and run stage by stage.
//
// A stage that depends on broadcast inputs alone runs at their size, once for each block. A kernel
// that is run whole is one stage.
#include "schedule.h"

#include "fp_mode.h"
#include "threads.h"
#include "walk.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TEMPORARY_BYTES = 128 << 10, // of one thread, which stay in its L2
    BLOCKS_PER_THREAD = 32,   // so that threads which start late or run slowly still end together
    WORK_PER_BLOCK = 1250000, // at least, so that planning a block is a hundredth of its time
    BLOCK_SIDE = 128,         // what a block keeps of a dimension that it gains from
};

typedef struct {
    int size;      // of an element
    uint32_t dims; // a bit for each dimension that it varies along
} Temporary;

typedef struct {
    const Nest *nest;
    Pass pass;
    WalkMode mode; // of the last stage
    double work;
    ew_staging staging;
    Temporary temporaries[EW_MAX_TEMPORARIES];
    int64_t block[NEST_DIMS], block_count;
    // Each thread has room for the operands of a stage, then the temporaries, then a walk.
    char *scratch;
    size_t operand_bytes, temporary_bytes, thread_bytes;
    _Atomic int64_t next_block;
    _Atomic ew_status status;
    ew_fault fault;
} Job;

typedef struct {
    int rank;
    int64_t origin[NEST_DIMS], shape[NEST_DIMS];
} Block;

static int operand_of(const ew_stage *stage, int i) {
    return stage->operands ? stage->operands[i] : i;
}

static bool is_last(const Job *job, const ew_stage *stage) {
    return stage == &job->staging.stages[job->staging.stage_count - 1];
}

static uint32_t moving_dims(const Nest *nest, const Operand *operand) {
    uint32_t dims = 0;
    for (int d = 0; d < nest->rank; d++)
        dims |= (uint32_t)(operand->stride[d] != 0) << d;
    return dims;
}

static int64_t volume_along(const int64_t *shape, int rank, uint32_t dims) {
    int64_t product = 1;
    for (int d = 0; d < rank; d++)
        product *= dims >> d & 1 ? shape[d] : 1;
    return product;
}

// The dimensions that a stage runs over.
static uint32_t stage_dims(const Job *job, const ew_stage *stage) {
    if (is_last(job, stage))
        return UINT32_MAX;
    const Nest *nest = job->nest;
    uint32_t dims = 0;
    for (int i = 0; i < stage->operand_count - stage->output_count; i++) {
        int k = stage->operands[i];
        dims |= k < nest->count ? moving_dims(nest, &nest->operands[k])
                                : job->temporaries[k - nest->count].dims;
    }
    return dims;
}

static bool broadcasts(const Nest *nest) {
    for (const Operand *o = nest->operands; o < nest->operands + nest->count; o++)
        for (int d = 0; o->role == EW_INPUT && d < nest->rank; d++)
            if (o->stride[d] == 0)
                return true;
    return false;
}

// Moves the job to the kernel's stages if they save enough. Returns the work that is left.
static double choose_stages(Job *job, const ew_kernel *kernel) {
    const Nest *nest = job->nest;
    double whole = (double)volume(nest->shape, nest->rank) * kernel->cost, staged = 0;
    if (!kernel->staging || job->pass == PASS_LOCATE || whole < WORK_FOR_STAGES ||
        !broadcasts(nest))
        return whole;
    const ew_staging *staging = kernel->staging(kernel);
    if (!staging)
        return whole;
    ew_staging unstaged = job->staging;
    job->staging = *staging;
    for (const ew_stage *s = staging->stages; s < staging->stages + staging->stage_count; s++) {
        uint32_t dims = stage_dims(job, s);
        staged += (double)volume_along(nest->shape, nest->rank, dims) * s->cost;
        for (int i = 1; !is_last(job, s) && i <= s->output_count; i++) {
            int t = s->operands[s->operand_count - i] - nest->count;
            job->temporaries[t] = (Temporary){(int)ew_dtype_size(staging->temporaries[t]), dims};
        }
    }
    if (staged < 0.9 * whole)
        return staged;
    job->staging = unstaged;
    return whole;
}

static bool has_transposed(const Nest *nest) {
    for (const Operand *o = nest->operands; o < nest->operands + nest->count; o++)
        for (int d = ew_rt_finest_dim(nest, o); d-- > 0;)
            if (o->stride[d] != 0)
                return true;
    return false;
}

static double bytes_moved(const Nest *nest) {
    double bytes = 0;
    for (const Operand *o = nest->operands; o < nest->operands + nest->count; o++)
        bytes += (double)(ew_rt_own_elements(nest, o) * o->size);
    return bytes;
}

// The system clears a new page through the cache, and streaming would then write it a second time.
static bool output_is_mapped(const Nest *nest) {
    const Operand *output = &nest->operands[nest->count - 1];
    int outer = nest->rank - 1;
    char *middle = output->data + nest->shape[outer] / 2 * output->stride[outer];
    unsigned char mapped = 0;
    return mincore(middle - (uintptr_t)middle % getpagesize(), 1, &mapped) == 0 && (mapped & 1);
}

static int64_t temporary_size(const Job *job, int t) {
    int64_t elements = volume_along(job->block, job->nest->rank, job->temporaries[t].dims);
    return round_up(elements * job->temporaries[t].size, CACHE_LINE);
}

// Where temporary `end` starts: the size of those before it.
static int64_t temporary_offset(const Job *job, int end) {
    int64_t bytes = 0;
    for (int t = 0; t < end; t++)
        bytes = smaller(bytes + temporary_size(job, t), INT64_MAX / 2);
    return bytes;
}

// The outermost dimension that can be halved without loss, else the longest. Blocks gain from those
// along which an operand is finest, and when staged, from those along which an input is broadcast.
static int dim_to_halve(const Job *job) {
    const Nest *nest = job->nest;
    uint32_t gainful = 0;
    for (const Operand *o = nest->operands; o < nest->operands + nest->count; o++) {
        gainful |= UINT32_C(1) << ew_rt_finest_dim(nest, o);
        if (o->role == EW_INPUT && job->staging.stage_count > 1)
            gainful |= ~moving_dims(nest, o);
    }
    int longest = 0;
    for (int d = nest->rank; d-- > 0;) {
        if (job->block[d] > (gainful >> d & 1 ? BLOCK_SIDE : 1))
            return d;
        if (job->block[d] > job->block[longest])
            longest = d;
    }
    return longest;
}

static void choose_blocks(Job *job, int threads) {
    const Nest *nest = job->nest;
    double wanted = threads > 1 ? threads * BLOCKS_PER_THREAD : 1;
    if (wanted > job->work / WORK_PER_BLOCK)
        wanted = job->work / WORK_PER_BLOCK;
    memcpy(job->block, nest->shape, nest->rank * sizeof(int64_t));
    job->block_count = 1;
    while ((double)job->block_count < wanted ||
           temporary_offset(job, job->staging.temporary_count) > TEMPORARY_BYTES) {
        int d = dim_to_halve(job);
        int64_t side = job->block[d];
        if (side == 1)
            break;
        job->block[d] = round_up(divide_up(side, 2), side > BLOCK_SIDE ? BLOCK_SIDE : 1);
        job->block_count /= divide_up(nest->shape[d], side);
        job->block_count *= divide_up(nest->shape[d], job->block[d]);
    }
}

// Makes the nest of one stage over one block.
static void project(const Job *job, const ew_stage *stage, const Block *block, char *temporaries,
                    Nest *part) {
    const Nest *nest = job->nest;
    uint32_t dims = stage_dims(job, stage);
    part->count = stage->operand_count;
    part->rank = block->rank;
    for (int d = 0; d < block->rank; d++)
        part->shape[d] = dims >> d & 1 ? block->shape[d] : 1;
    for (int i = 0; i < part->count; i++) {
        Operand *to = &part->operands[i];
        int k = operand_of(stage, i), t = k - nest->count;
        if (t < 0) {
            const Operand *from = &nest->operands[k];
            memcpy(to, from, offsetof(Operand, stride));
            for (int d = 0; d < block->rank; d++) {
                to->stride[d] = from->stride[d];
                to->data += block->origin[d] * from->stride[d];
            }
            continue;
        }
        to->data = temporaries + temporary_offset(job, t);
        to->size = job->temporaries[t].size;
        to->role = i < part->count - stage->output_count ? EW_INPUT : EW_OUTPUT;
        for (int d = 0; d < block->rank; d++)
            to->stride[d] = job->temporaries[t].dims >> d & 1;
        ew_rt_pack(to, block->shape, block->rank);
    }
    ew_rt_merge(part);
}

static ew_status run_block(const Job *job, int64_t index, char *scratch, ew_fault *fault) {
    Block block;
    block.rank = job->nest->rank;
    for (int d = 0; d < block.rank; d++) {
        int64_t across = index == 0 ? 1 : divide_up(job->nest->shape[d], job->block[d]);
        block.origin[d] = index % across * job->block[d];
        block.shape[d] = smaller(job->block[d], job->nest->shape[d] - block.origin[d]);
        index /= across;
    }
    char *temporaries = scratch + job->operand_bytes;
    WalkMode early = {.transposes = job->mode.transposes};
    Nest part;
    part.operands = (Operand *)scratch;
    ew_status status = EW_OK;
    for (int s = 0; s < job->staging.stage_count; s++) {
        const ew_stage *stage = &job->staging.stages[s];
        project(job, stage, &block, temporaries, &part);
        status = ew_rt_walk(stage->loop, &part, is_last(job, stage) ? job->mode : early,
                            temporaries + job->temporary_bytes, fault);
    }
    return status;
}

static void take_blocks(void *closure, int thread) {
    Job *job = closure;
    FpMode found = enter_default_mode();
    char *scratch = job->scratch + thread * job->thread_bytes;
    for (int64_t index; job->status == EW_OK && (index = job->next_block++) < job->block_count;) {
        ew_fault fault;
        ew_status status = run_block(job, index, scratch, &fault), none = EW_OK;
        if (status != EW_OK && atomic_compare_exchange_strong(&job->status, &none, status))
            job->fault = fault;
    }
    leave_default_mode(found);
}

static ew_status run_job(Job *job, int threads, const ew_call_options *options) {
    choose_blocks(job, threads);
    threads = (int)smaller(threads, job->block_count);
    int count = 0;
    for (int s = 0; s < job->staging.stage_count; s++)
        count = (int)larger(count, job->staging.stages[s].operand_count);
    job->operand_bytes = round_up(count * (int64_t)sizeof(Operand), CACHE_LINE);
    job->temporary_bytes = temporary_offset(job, job->staging.temporary_count);
    job->thread_bytes = job->operand_bytes + job->temporary_bytes +
                        ew_rt_walk_bytes(count, volume(job->block, job->nest->rank), job->mode);
    char *memory = malloc(threads * job->thread_bytes + CACHE_LINE);
    if (!memory)
        return EW_ERROR_MEMORY;
    job->scratch = memory + -(uintptr_t)memory % CACHE_LINE;
    if (job->block_count == 1)
        atomic_init(&job->status, run_block(job, 0, job->scratch, &job->fault));
    else if (threads == 1)
        take_blocks(job, 0);
    else if (options->parallel_for)
        options->parallel_for(options->context, threads, take_blocks, job);
    else
        ew_rt_share(threads, take_blocks, job);
    free(memory);
    return job->status;
}

ew_status ew_rt_schedule(const ew_kernel *kernel, const Nest *nest, Pass pass,
                         const ew_call_options *options, ew_fault *fault) {
    ew_stage whole = {.loop = kernel->loop, .operand_count = nest->count};
    Job job = {.nest = nest, .pass = pass, .staging = {.stages = &whole, .stage_count = 1}};
    double bytes = bytes_moved(nest), work = choose_stages(&job, kernel);
    if (work < bytes * WORK_PER_BYTE)
        work = bytes * WORK_PER_BYTE;
    job.work = work;
    job.mode.dry = pass == PASS_DRY || pass == PASS_LOCATE;
    job.mode.in_order = pass == PASS_LOCATE;
    job.mode.transposes = pass != PASS_LOCATE && has_transposed(nest);
    job.mode.stream = pass == PASS_WRITE && bytes >= STREAM_BYTES && output_is_mapped(nest);

    int threads = 1;
    if (work >= 2.0 * WORK_PER_THREAD && pass != PASS_LOCATE) {
        threads = ew_rt_thread_limit(options->threads);
        if (threads > work / WORK_PER_THREAD)
            threads = (int)(work / WORK_PER_THREAD);
    }
    ew_status status = run_job(&job, threads, options);
    *fault = (ew_fault){pass == PASS_LOCATE ? job.fault.index : -1, job.fault.check};
    return status;
}
