ew_add_sample(ew::runtime m)
ew_add_kernels(${sample} FILES layers.ew TYPES bf16)
