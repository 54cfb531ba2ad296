# What preprocessed text can keep.
cat >a.h <<'END'
/* A header's first comment. */
#define TWICE(x, ...) ((x) + (x)) // gone
int dropped;
END
cat >a.c <<'END'
#include "a.h"
#define ONE 1
int a = TWICE(ONE); /* beside
   and below */
// alone
#undef ONE
int b = ONE, line = __LINE__;
/* last */
END
own() { $CC -E -P -nostdinc "$@" a.c | grep -v -e '^#define _' -e '^#undef _' -e '^#define linux' -e '^#define unix' -e '^ *$'; }
for flag in -dD -dN -dI -C; do echo "[$flag]" && own $flag | sed 's/^ *//'; done
$CC -E -C a.c -o a.i && printf 'int x = ;\n' >>a.c && $CC -E -C a.c -o a.i && { $CC -c a.i 2>&1 | grep -o 'a.c:[0-9]*:' | tail -n 1; }
echo 'int kept = TWICE(2);' >b.h
echo 'TWICE(N) __STDC__ __GNUC__ __linux__ __PIC__ __NO_INLINE__' | $CC -E -P -nostdinc -undef -DN=3 -include b.h -imacros a.h - | grep .
echo N M | $CC -E -P -Xpreprocessor -D -Xpreprocessor N=4 -Wp,-DM=5 -
printf '#include <absent.h>\n#include "a.h"\n#include "made.h"\n' >c.c
for flag in -M -MM; do $CC -nostdinc -I. $flag -MG c.c | tr -d '\\\n' | xargs; done
mkdir -p prefix/inner && echo found >prefix/inner/d.h
echo '#include <d.h>' | $CC -E -P -iprefix prefix/ -iwithprefix inner - | grep .
echo __TIMESTAMP__ >e.c && touch -d @1700000000 e.c
TZ=UTC SOURCE_DATE_EPOCH=1700000000 $CC -E -P e.c
