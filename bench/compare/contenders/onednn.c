// Sets up and runs one oneDNN eltwise primitive. What it creates lasts as long as the process.
#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    dnnl_primitive_t primitive;
    dnnl_stream_t stream;
    dnnl_exec_arg_t arguments[2];
} Call;

static dnnl_alg_kind_t algorithm_named(const char *name) {
    for (dnnl_alg_kind_t kind = dnnl_eltwise_relu; kind <= dnnl_eltwise_hardswish; kind++) {
        if (strcmp(dnnl_alg_kind2str(kind), name) == 0) {
            return kind;
        }
    }
    return dnnl_alg_kind_undef;
}

static dnnl_data_type_t type_named(const char *name) {
    for (dnnl_data_type_t type = dnnl_f16; type <= dnnl_f32; type++) {
        if (strcmp(dnnl_dt2str(type), name) == 0) {
            return type;
        }
    }
    return dnnl_data_type_undef;
}

// NULL when oneDNN lacks the type at this level.
Call *create(const char *algorithm, const char *type, float alpha, float beta, int64_t n,
             void *input, void *output) {
    dnnl_engine_t engine;
    dnnl_memory_desc_t layout;
    dnnl_primitive_desc_t description;
    Call *call = malloc(sizeof *call);
    if (!call || dnnl_engine_create(&engine, dnnl_cpu, 0) ||
        dnnl_memory_desc_create_with_tag(&layout, 1, (dnnl_dims_t){n}, type_named(type), dnnl_a) ||
        dnnl_eltwise_forward_primitive_desc_create(&description, engine, dnnl_forward_inference,
                                                   algorithm_named(algorithm), layout, layout,
                                                   alpha, beta, NULL) ||
        dnnl_primitive_create(&call->primitive, description) ||
        dnnl_stream_create(&call->stream, engine, dnnl_stream_default_flags) ||
        dnnl_memory_create(&call->arguments[0].memory, layout, engine, input) ||
        dnnl_memory_create(&call->arguments[1].memory, layout, engine, output)) {
        free(call);
        return NULL;
    }
    call->arguments[0].arg = DNNL_ARG_SRC;
    call->arguments[1].arg = DNNL_ARG_DST;
    return call;
}

int loop(int64_t n, void **table) {
    (void)n;
    Call *call = table[0];
    return dnnl_primitive_execute(call->primitive, call->stream, 2, call->arguments);
}
