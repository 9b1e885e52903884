# For a target of another folder, from a file named like a system header.
ew_add_kernels(answer FILES math.ew KERNELS sub TYPES i32 PREFIX my_)
