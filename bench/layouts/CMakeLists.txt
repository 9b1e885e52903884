add_executable(bench_sizes sizes.c)
target_compile_options(bench_sizes PRIVATE -march=native)
target_link_libraries(bench_sizes PRIVATE ew::ew m)
