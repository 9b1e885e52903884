ew_add_sample(ew::ew)
