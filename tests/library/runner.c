// Built for aarch64: loads kernels and runs them as its standard input orders.
#include "runner.h"
#include "abi.h"
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_KERNELS = 4096 };

static const ew_kernel *load(const Order *order) {
    void *library = dlopen(order->library, RTLD_NOW);
    const ew_kernel *kernel = library ? dlsym(library, order->symbol) : NULL;
    if (!kernel)
        errx(1, "%s", dlerror());
    fwrite(&(int){0}, sizeof(int), 1, stdout);
    return kernel;
}

static void run(const ew_kernel *kernel, const Order *order) {
    void *operands[MAX_OPERANDS] = {0};
    int last = order->operand_count - 1;
    for (int i = 0; i <= last; i++) {
        operands[i] = malloc(order->sizes[i]);
        if (!operands[i] || (i < last && !fread(operands[i], order->sizes[i], 1, stdin)))
            errx(1, "cannot read an operand");
    }
    ew_fault fault;
    if (kernel->loop(order->length, operands, NULL, 0, &fault))
        errx(1, "%s", kernel->checks[fault.check].text);
    fwrite(operands[last], order->sizes[last], 1, stdout);
    for (int i = 0; i <= last; i++)
        free(operands[i]);
}

int main(void) {
    static const ew_kernel *kernels[MAX_KERNELS];
    for (Order order; fread(&order, sizeof order, 1, stdin); fflush(stdout)) {
        const ew_kernel **kernel = &kernels[order.kernel % MAX_KERNELS];
        if (order.operand_count > 0)
            run(*kernel, &order);
        else
            *kernel = load(&order);
    }
    return 0;
}
