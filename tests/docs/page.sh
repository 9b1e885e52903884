# page.sh EW PAGE: runs a page's fenced blocks in order in one new folder, and follows its links.
#
# A block is run by its language: sh, ew, c or cmake. Python blocks are run by the package's tests,
# and text blocks are only shown. These words may follow the language:
#   skip       It is not run: it sets up a machine, runs the benchmarks, or is a fragment.
#   fails      It must fail.
#   file=NAME  It is saved under that name, for later blocks.
#   output     It is what the block before it printed.
source "$(dirname "$0")/../cli/common.sh"

page=$2
prefix=${EW%/bin/ew}
PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name ew.pc)")
LD_LIBRARY_PATH=${PKG_CONFIG_PATH%/*}
export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_PATH LD_LIBRARY_PATH
shopt -s nullglob
ln -s "$ROOT/samples" samples
ln -s "$BUILD" build

fault() {
    echo "$page:$*" >&2
    failures=$((failures + 1))
}

# run LANGUAGE FILE
run() {
    case $1 in
    sh) bash -e -o pipefail +O nullglob "$2" ;;
    ew) ew check "$2" ;;
    c) "$CC" -std=c11 -Wall -Wextra -Werror "$2" ./*.o $(pkg-config --cflags --libs ew) -lm \
        -o example && ./example ;;
    cmake) cp "$2" CMakeLists.txt && cmake -S . -B built && cmake --build built ;;
    *) echo "there is no way to run a block of '$1'" && false ;;
    esac
}

printed=
# block LINE TEXT LANGUAGE WORD...
block() {
    local line=$1 text=$2 language=${3-} file want=0 word
    file=block$line.$language
    for word in "${@:4}"; do
        case $word in
        skip) return ;;
        fails) want=1 ;;
        file=*) file=${word#file=} ;;
        output)
            diff <(printf %s "$text") - <<<"$printed" >&2 || fault "$line: the output differs"
            return
            ;;
        *) fault "$line: unknown word '$word'" ;;
        esac
    done
    printf %s "$text" >"$file"
    [[ $language == text || $language == python ]] && return
    printed=$(run "$language" "$file" 2>&1 </dev/null)
    (($? != 0 == want)) || fault "$line: the block should $( ((want)) && echo fail || echo pass)"$'\n'"$printed"
}

# links LINE TEXT: each file that it links to is there, with the heading if one is named.
links() {
    local rest=$2 pattern='\]\(([^):#]*)#?([^):]*)\)(.*)' target heading
    while [[ $rest =~ $pattern ]]; do
        target=${BASH_REMATCH[1]:-${page##*/}} heading=${BASH_REMATCH[2]} rest=${BASH_REMATCH[3]}
        if [[ ! -e ${page%/*}/$target ]]; then
            fault "$1: there is no $target"
        elif [[ $heading ]]; then
            grep -qxF -- "$heading" <(sed -En '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' \
                "${page%/*}/$target") || fault "$1: $target has no heading $heading"
        fi
    done
}

number=0 start=0
while IFS= read -r line; do
    number=$((number + 1))
    if [[ $line != '```'* ]]; then
        if ((start)); then text+=$line$'\n'; else links $number "$line"; fi
    elif ((start)); then
        block $start "$text" "${words[@]}"
        start=0
    else
        start=$number text=
        read -ra words <<<"${line#'```'}"
    fi
done <"$page"
((start == 0)) || fault "$start: the block has no end"
