# page.sh passes a true page, and finds each kind of fault in a false one.
source "$(dirname "$0")/../cli/common.sh"

# page LINE...: tests a page of these lines, in which ~ stands for a fence.
page() {
    printf '%s\n' "${@/#\~/\`\`\`}" >page.md
    bash "$HERE/page.sh" "$EW" "$PWD/page.md"
}

gives '' page '# A `b`' '[up](#a-b)' '~ew file=a.ew' 'kernel f(x: i8) -> i8 { return -x }' '~' \
    '~sh' 'ew run a.ew x=[1]' '~' '~text output' '[-1]' '~' '~sh skip' false '~' '~sh fails' false '~'
says 1 'page.md:1: the block should pass' page '~sh' false true '~'
says 1 'should fail' page '~sh fails' true '~'
says 1 'should pass' page '~ew' 'kernel f(x: i8) -> f32 { return x }' '~'
says 1 'should pass' page '~c' 'int main(void) { return 1; }' '~'
says 1 'page.md:4: the output differs' page '~sh' 'echo 1' '~' '~text output' 2 '~'
says 1 'no way to run' page '~' words '~'
says 1 'no end' page '~sh' true
says 1 'there is no gone.md' page '[gone](gone.md)'
says 1 'no heading gone' page '[gone](#gone)'
