# libew gives a host only ew_ names, and uses nothing that prints or exits.
source "$(dirname "$0")/../cli/common.sh"

holds nm -D --defined-only -j "$2" >shared
holds nm -g --defined-only -j "$3" >static
holds nm -D --undefined-only -j "$2" >used
for list in shared static; do
    gives ew_compile grep -x ew_compile $list
    says 1 '' grep -Ev '^(ew_|__odr_asan)' $list
done
holds grep -qw calloc used
says 1 '' grep -E '^(std(out|err)|(__)?v?printf(_chk)?|puts|putchar|perror|_?exit)@' used
