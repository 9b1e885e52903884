ew_add_sample()
ew_add_kernels(${sample} FILES act.ew TYPES f32)
