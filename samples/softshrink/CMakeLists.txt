ew_add_sample()
ew_add_kernels(${sample} FILES softshrink.ew TYPES f32)
add_test(NAME ${sample}_bench COMMAND ew::command bench ${CMAKE_CURRENT_SOURCE_DIR}/softshrink.ew)
set_tests_properties(${sample}_bench PROPERTIES PASS_REGULAR_EXPRESSION "by_select.*by_masks")
