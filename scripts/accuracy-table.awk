# Reads tests/library/measured.tsv, then copies docs/accuracy.md with its table made anew.

# Rounds up, so that no figure understates an error.
function figure(error) {
    return error == 0 ? "0" : sprintf("%.2f", int(error * 100 + 0.99) / 100)
}

function print_table(    i, name) {
    print "| Function | f16 | bf16 | f32 | f64 | Worst f32 input |"
    print "|---|--:|--:|--:|--:|---|"
    for (i = 1; i <= count; i++) {
        name = names[i]
        printf "| `%s` | %s | %s | %s | %s | %s |\n", name, figure(worst[name, "f16"]),
            figure(worst[name, "bf16"]), figure(worst[name, "f32"]), figure(worst[name, "f64"]),
            (worst[name, "f32"] > 0.5 ? "`" input[name, "f32"] "`" : "")
    }
}

FILENAME == ARGV[1] {
    if (names[count] != $1)
        names[++count] = $1
    if ($4 + 0 >= worst[$1, $2] + 0) {
        worst[$1, $2] = $4 + 0
        input[$1, $2] = $5
    }
    next
}

/^\| Function \|/ { print_table(); in_table = 1 }
!/^\|/ { in_table = 0 }
!in_table
