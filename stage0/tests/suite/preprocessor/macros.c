/* Macro expansion's corners. Only preprocessed, and compared with gcc's result. */
#define STR(...) #__VA_ARGS__
#define XSTR(...) STR(__VA_ARGS__)
#define NIL
#define ID(...) __VA_ARGS__
#define GLUE(a, b) a ## b
#define GLUE3(a, b, c) a ## b ## c

/* A name met inside its own expansion never expands again. */
#define self 1 + self
#define ping(x) pong(x) + 1
#define pong(x) ping(x) * 2
#define open ID(open
#define tail(x) x * head
#define head(x) tail(x)
self; ID(ID(self)); ping(pong(0)); open); tail(2)(9); GLUE(se, lf); ID(ID)(6);

/* Calls that are completed by later text, or never. */
#define LATER(m) m NIL
#define GROW(x) [x] LATER(AGAIN)()(x x)
#define AGAIN() GROW
GROW(a); ID(GROW(a)); ID(ID(GROW(a))); ID + 1; ID
    (2);
ID
#define BETWEEN
(3);
ID(a,
#ifdef BETWEEN
b
#endif
);

/* Pasting, with empty operands. */
#define HASHES # ## #
GLUE(,); GLUE(a,); GLUE(, b); GLUE3(,, c); GLUE3(a,, c); GLUE(a b, c d); GLUE3(<, <, =); GLUE3(1e, +, 5);
GLUE(L, "s"); GLUE(N, IL); GLUE(%:, %:); XSTR(a HASHES b);

/* Stringizing keeps exactly the spaces that were there. */
#define PAIR(a, b) a+b [ a b ]
#define WIDE(x) L ## #x
STR(  a   +/* gap */b  "q\"\\n" '\'' '"'
    next  ); STR(); STR(a,b , c); STR(\n @ <: %>); XSTR(STR(a "b")); WIDE(w);
XSTR(PAIR( 1 , 2 )); XSTR(PAIR(,)); XSTR(a NIL+b); XSTR(-ID( x )-); XSTR(GLUE( a , b ) GLUE(, c));

/* Variadic macros. */
#define LOG(f, ...) log(f, ## __VA_ARGS__)
#define ONLY(...) only(0, ## __VA_ARGS__)
#define NAMED(args...) <args>
#define OPT(a, ...) a __VA_OPT__(: (__VA_ARGS__) ;)
#define OPT_GLUE(a, ...) a ## __VA_OPT__(x a y) ## z
#define OPT_STR(a, ...) #__VA_OPT__(a ## a  a)
LOG(a); LOG(a,); LOG(a, b, NIL c); ONLY(); ONLY(1); NAMED(1, 2); NAMED();
OPT(1); OPT(1, NIL); OPT(1, 2, 3); OPT_GLUE(p); OPT_GLUE(p, 1); OPT_GLUE(, 1); OPT_STR(q); OPT_STR(q, 1);

/* An argument is expanded once, and only if it is used. */
#define TWICE(x) x x
#define DROP(x)
#define REVERSE(a, b) b a
TWICE(__COUNTER__); DROP(__COUNTER__); REVERSE(__COUNTER__, __COUNTER__); ID(
__LINE__
);
