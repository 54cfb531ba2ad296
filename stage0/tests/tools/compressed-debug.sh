# Compressed debug sections are read and written.
{ seq -f 'int variable_%g;' 200 && echo 'int main(void) {}'; } >main.c
for input in none zlib zstd; do
    $GCC -g -Wa,--compress-debug-sections=$input -c main.c
    for output in none zlib zstd; do
        $CC main.o -Wl,--compress-debug-sections=$output -o p && $RUN ./p
        addr2line -s -e p "$(nm p | sed -n 's/ T main$//p')"
        readelf -tW p | grep -Eo 'ZLIB|ZSTD' | sort -u
    done
done
