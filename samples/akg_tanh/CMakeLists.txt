ew_add_sample(m)
ew_add_kernels(${sample} FILES akg_tanh.ew PREFIX akg_)
