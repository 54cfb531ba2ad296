//! The limits of `docs/limits.md`, from both sides, and inputs that tempt a compiler to take for ever.
//!
//! Every compile runs under caps on memory and CPU time. `BOOTLIFT` names another compiler to test, as
//! `scripts/test` does for `stage1`.

use crate::support::{LEVELS, Ran, Scratch, is_full_run};

/// The cap is on written memory, since a lifted compiler reserves far more than it uses.
const CAPS: &str = "ulimit -c 0 && ulimit -t 120 && ulimit -d 2097152 && exec \"$@\"";

/// Compiles the source under the caps. One that starts with `(module` is WebAssembly.
fn compile(scratch: &Scratch, source: &str, flags: &str) -> Ran {
    let compiler = std::env::var("BOOTLIFT").unwrap_or(env!("CARGO_BIN_EXE_bootlift").into());
    let file = if source.starts_with("(module") { "in.wat" } else { "in.c" };
    let command = ["-c", CAPS, "sh", &compiler, file, "-o", "program"];
    println!("compiling {}", source.chars().take(150).collect::<String>());
    scratch.write(file, source).run("sh", &command.into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

#[track_caller]
fn compiles(source: &str, flags: &str) {
    compile(&Scratch::new(), source, flags).ok();
}

/// The program must end with a status of zero.
#[track_caller]
fn runs(source: &str, flags: &str) {
    let scratch = Scratch::new();
    compile(&scratch, source, flags).ok();
    scratch.run("./program", &[]).ok();
}

/// The message must be short, and name the place and the limit.
#[track_caller]
fn refused(source: &str, flags: &str, limit: &str) {
    let ran = compile(&Scratch::new(), source, flags);
    ran.fails(1, &[limit, if source.starts_with("(module") { "in.wat:" } else { "in.c:" }]);
    assert!(ran.stderr.len() < 30_000, "{} bytes of messages", ran.stderr.len());
}

/// Copies of `text`, where `@` stands for the copy's number from zero, and `^` for the next one.
fn numbered(text: &str, count: usize) -> String {
    (0..count).map(|n| text.replace('@', &n.to_string()).replace('^', &(n + 1).to_string())).collect()
}

/// Repeats each part of `pattern` that stands between `«` and `»`, and writes the count for `№`.
fn repeated(pattern: &str, count: usize) -> String {
    let pattern = pattern.replace('№', &count.to_string());
    let parts = pattern.split(['«', '»']).enumerate();
    parts.map(|(nth, part)| if nth % 2 == 1 { numbered(part, count) } else { part.to_string() }).collect()
}

/// The pattern gives a working program at the first count, and is refused at the second.
#[track_caller]
fn holds(pattern: &str, [within, past]: [usize; 2], limit: &str) {
    runs(&repeated(pattern, within), "-O2");
    refused(&repeated(pattern, past), "-O2", limit);
}

fn in_main(body: &str) -> String {
    format!("int main(int n, char **v) {{ {body} }}")
}

#[test]
fn nesting() {
    // Each with the levels that one repetition takes.
    let bodies = [
        ("return «(»n«)» - 1;", 1),
        ("return («(int)»n) - 1;", 1),
        ("return «+ »n - 1;", 1),
        ("return !«sizeof »n;", 1),
        ("return «n = »0;", 1),
        ("return «n ? »0« : 1»;", 1),
        ("return «n * (»0«)»;", 2),
        ("int z[1] = {0}; return «z[(»0«)]»;", 2),
        ("int tolower(int); return «tolower(»n - 1«)»;", 1),
        ("return «(int){»0«}»;", 2),
        ("return «({»n - 1«;})»;", 2),
        ("return «_Generic(n, int: »0«)»;", 1),
        ("«{»return 0;«}»", 1),
        ("«while (n) »return 0; return 1;", 1),
        ("«if (n) »return 0; return 1;", 1),
        ("«switch (n) case 1: »return 0; return 1;", 1),
        ("int «(»a«)» = 0; return a;", 1),
        ("int f(«int (*)(»void«)»); return 0;", 1),
        ("int a«[1]» = «{»0«}»; return *(int *)a;", 1),
        ("«struct { »int a;« } a;» return sizeof a != sizeof n;", 1),
        ("«typeof(»int«)» a = 0; return a;", 2),
        ("«_Atomic(»int«*)» a = 0; return a != 0;", 1),
        ("«_Alignas(»int«) int» a = 0; return a;", 1),
    ];
    for (body, levels) in bodies {
        holds(&in_main(body), [1015 / levels, 1025 / levels + 1], "nesting is deeper than the limit of 1024");
    }
    let elided =
        "struct s0 { int a; }; «struct s^ { struct s@ a; };» struct s№ x = {1}; return *(int *)&x - 1;";
    holds(&in_main(elided), [1020, 1025], "deeper than the limit of 1024");
    let members = "struct s { struct s *p; } s = {&s}; return s.p«->p» != &s;";
    holds(&in_main(members), [1000, 2050], "expression is deeper than the limit of 2048");
    holds(&in_main("return n« < 1.0»;"), [1001, 2050], "expression is deeper than the limit of 2048");
}

#[test]
fn every_kind_of_nesting_at_once_fits_the_stack() {
    let condition = repeated("#if «(»«F(»1«)»«)»\nn - 1\n#endif\n", 1000);
    let types = repeated("void f(«int (*)(»void«)»);", 1000);
    let body = format!("{types} {types} return {}\n{condition}{};", "(".repeat(1000), ")".repeat(1000));
    runs(&format!("#define F(x) x\n{}", in_main(&body)), "-O2 -g");
}

#[test]
fn types() {
    let parts = "more than the limit of 4096 parts";
    holds(&in_main("extern int «*»p; extern int «*»p; return 0;"), [4095, 4096], parts);
    holds(&in_main("int f(«int, »int); return 0;"), [4093, 4094], parts);
    holds(&in_main("int p0; «__auto_type p^ = &p@;» return !p№;"), [4095, 4096], parts);
    let doubling = "typedef int a0, b0; «typedef void (*a^)(a@, a@), (*b^)(b@, b@);»";
    holds(&in_main(&format!("{doubling} return _Generic((a№)0, b№: 0, default: 1);")), [10, 11], parts);
    let deep = "typedef int a0, b0; «typedef void (*a^)(a@), (*b^)(b@);»";
    holds(&in_main(&format!("{deep} return _Generic((a№)0, b№: 0, default: 1);")), [1365, 1366], parts);
    let size = "the limit is 72057594037927936 bytes";
    holds(&in_main("return sizeof(char«[2]») != 1L << №;"), [56, 57], size);
    holds(&in_main("typedef char s0; «typedef struct { s@ a, b; } s^;» return !sizeof(s№);"), [56, 57], size);
    holds(&in_main("return _Alignof(struct { _Alignas(1 << №) char c; }) != 1 << №;"), [28, 29], "268435456");
    let aliases = "int a0; «extern int a^ __attribute__((alias(\"a@\")));» int main(void) { return a№; }";
    holds(aliases, [256, 257], "longer than the limit of 256");
}

#[test]
fn preprocessing() {
    let main = "\nint main(void) { return 0; }";
    let directives = [
        ("#define F(x) x\nint a = «F(»1«)»;", [1025, 1026], "nest deeper than the limit of 1024"),
        ("#if «(»1«)»\n#endif", [1023, 1024], "nests deeper than the limit of 1024"),
        ("#if «!»1\n#endif", [1023, 1024], "nests deeper than the limit of 1024"),
        ("«#pragma pack(push)\n»", [1024, 1025], "nests deeper than the limit of 1024"),
        ("#define F(«a@,»b)", [65534, 65535], "at most 65535 parameters"),
        ("#line 1 \"«a»\"", [4096, 4097], "longer than the limit of 4096 bytes"),
    ];
    for (text, counts, limit) in directives {
        holds(&format!("{text}{main}"), counts, limit);
    }
    let nested = format!("#if __INCLUDE_LEVEL__ < №\n#include __FILE__\n#else{main}\n#endif\n");
    holds(&nested, [200, 201], "nests deeper than the limit of 200");
}

/// Macros `M0` to `M№`, each of which uses the one before twice.
const DOUBLING: &str = "«#define M^ M@ M@\n»";

#[test]
fn macro_expansion() {
    let limit = "larger than the limit of 16777216 tokens";
    let long = format!("#define M0 \"{}\"\n", "x".repeat(16_000));
    refused(&(long + &repeated(&format!("{DOUBLING}char *s = M№;"), 40)), "-c", limit);
    refused(&repeated("#define G(x) x ## x\n#define F(x) G(x)\n«F(»x«)»", 40), "-E", limit);
    refused(&repeated("#define G(x) #x\n#define F(x) G(x)\n«F(»\"x\"«)»", 40), "-E", limit);
    refused(&repeated("#if «__has_embed(__FILE__ limit(»1«))»\n#endif", 20_000), "-E", limit);

    // A use of `M0` comes to a thousand and a few, so 2^14 of them are just within the limit.
    let unit = format!("#define NOTHING(x)\n#define M0 NOTHING({})\n", "x".repeat(16_000));
    let uses = |doublings, count| {
        format!("{unit}{}{}", repeated(DOUBLING, 15), format!("M{doublings}\n").repeat(count))
    };
    compiles(&uses(14, 5), "-E");
    refused(&uses(15, 1), "-E", limit);
    refused(&uses(14, 6), "-E", "larger than the limit of 67108864 tokens and 16 for each byte");
    if is_full_run() {
        refused(&repeated(&format!("#define M0\n{DOUBLING}M№"), 40), "-E", limit);
    }
}

#[test]
fn input_size() {
    let scratch = Scratch::new();
    scratch.write("comment.h", format!("/*{}*/", " ".repeat((1 << 20) - 4)));
    let includes = "«#include \"comment.h\"\n»";
    compile(&scratch, &repeated(includes, 256), "-E").ok();
    compile(&scratch, &repeated(includes, 257), "-E").fails(1, &["in.c:257:", "limit of 256 MiB"]);

    // A file of this size that is all one hole takes no room.
    let hole = |size| std::fs::File::create(scratch.path("hole")).unwrap().set_len(size).unwrap();
    hole((1 << 30) + 1);
    compile(&scratch, "#include \"hole\"", "-E").fails(1, &["in.c:1:", "limit of 1 GiB"]);
    hole((32 << 20) + 1);
    compile(&scratch, "#embed \"hole\"", "-E").fails(1, &["in.c:1:", "limit of 33554432 bytes"]);

    scratch.write("loop", "@loop");
    compile(&scratch, "", "@loop").fails(2, &["limit of 1000 response files"]);
    if is_full_run() {
        refused("#include \"/dev/zero\"", "-E", "limit of 1 GiB");
        let fan = "#if __INCLUDE_LEVEL__ < №\n#include __FILE__\n#include __FILE__\n#endif\n";
        refused(&repeated(fan, 40), "-c", "limit of 1048576 files");
    }
}

#[test]
fn objects() {
    let written = "write more than the limit of 512 MiB";
    let sparse = "«char a@[1 << 26] = {[(1 << 26) - 1] = 1};»";
    refused(&repeated(sparse, 9), "-c", written);
    refused(
        &repeated("struct { char a[1 << 24]; } x = {«.a = {[(1 << 24) - 1] = 1},»};", 1000),
        "-c",
        written,
    );
    refused("char a[1L << 31] = {[1 << 30] = 1};", "-c", "beyond the limit of 1073741824 bytes");
    refused("void f(void) { char a[1L << 31]; a[0] = 1; }", "-c", "larger than the limit");
    let ranges = "more than the limit of 16777216 values";
    refused("char a[] = {[0 ... (1 << 24) + 1] = 1};", "-c", ranges);
    refused("char a[][1 << 12] = {[0 ... 1 << 12][0 ... (1 << 12) - 1] = 1};", "-c", ranges);
    runs("char zeros[1L << 33]; int main(int n, char **v) { return 0; }", "-O0");
    let huge = "char a[1L << 36] = {1}; int main(int n, char **v) { return a[n]; }";
    compile(&Scratch::new(), huge, "-O0").fails(1, &["the limit is 1879048192"]);
    compile(&Scratch::new(), huge, "-c").fails(1, &["object would be larger than the limit of 1 GiB"]);
    if is_full_run() {
        compiles(&repeated(sparse, 8), "-fsyntax-only");
        compiles("char a[] = {[0 ... 1 << 24] = 1};", "-c");
        refused(&repeated("char a[] = {«[0 ... 1 << 20] = 1,»};", 17), "-c", ranges);
    }
}

fn module(fields: &str, locals: usize, body: &str) -> String {
    let locals = "i32 ".repeat(locals);
    format!(
        "(module (memory (export \"memory\") 1) {fields} (func (export \"_start\") (local {locals}) {body}))"
    )
}

#[test]
fn function_size() {
    let size = "more than the limit of 8388608 instructions and operands";
    let cleanups = "void c(int *); int g(void); void f(void) { \
        «int v@ __attribute__((cleanup(c))); if (g()) return;» }";
    refused(&repeated(cleanups, 20_000), "-c", size);
    let many = "i32 ".repeat(1000);
    let fields =
        format!("(type $t (func (param {many}) (result {many}))) (func $many (result {many}) unreachable)");
    refused(&module(&fields, 0, &repeated("«call $many »unreachable", 100_000)), "-O0", size);
    refused(&module(&fields, 0, &repeated("unreachable «call $many »unreachable", 100_000)), "-O0", size);
    let table =
        repeated("call $many «block (type $t) »(br_table «@ »(local.get 0))« end» unreachable", 10_000);
    refused(&module(&fields, 1, &table), "-O0", size);
    // Just within the limit, with code that is never reached and so costs little after the front end.
    runs(&module(&fields, 0, &repeated("return «call $many »unreachable", 8000)), "-O0");
}

/// Liveness and the placing of variables would cost values times blocks.
#[test]
fn many_values_across_many_blocks() {
    let branches = "«(if (i32.load (i32.const 0)) (then unreachable))»";
    let in_locals = format!(
        "«(local.set @ (i32.load (i32.const @)))» {branches} «(i32.store (i32.const 0) (local.get @))»"
    );
    let on_the_stack = format!("i32.const 0 «(i32.load (i32.const @))» {branches} «i32.add »i32.load drop");
    let in_loops = "«loop »«(local.set @ (i32.load (local.get @)))»«(br_if 0 (local.get 0)) end »";
    let aligned = in_main("«_Alignas(64) volatile int a@; a@ = n; if (n == -@) return 1;» return «a@ + »-№;");
    for level in LEVELS {
        for body in [&in_locals, &on_the_stack, in_loops] {
            runs(&module("", 50_000, &repeated(body, 12_000)), level);
        }
        runs(&repeated(&aligned, 12_000), level);
    }
}

#[test]
fn webassembly() {
    runs(&module("", 50_000, ""), "-O2");
    refused(&module("", 50_001, ""), "-O2", "too many locals");
    let depth = 30_000;
    runs(&module("", 0, &repeated("(drop «(i32.eqz »(i32.const 0)«)»)", depth)), "-O2");
    runs(&module("", 0, &repeated("«(block »(br 0)«)» «(;»«;)»", depth)), "-O2");
    runs(&module(&repeated("(global i32 i32.const 1 «i32.const 1 i32.add »)", depth), 0, ""), "-O2");
    let handlers = repeated("try «try (throw $e) catch_all »«rethrow 0 end »catch $e end", 1000);
    runs(&module("(tag $e)", 0, &handlers), "-O2");
    let far = "(memory 65536) (data (memory 1) (i32.const 4000000000) \"b\") \
        (table 4000000000 funcref) (elem (i32.const 3999999990) func 0)";
    compiles(&module(far, 0, ""), "-O2");
}

/// Each of these takes minutes or gigabytes if its cost grows with the square of its size, or faster.
#[test]
fn shapes_without_a_limit_stay_cheap() {
    let preprocessed = [
        "«#if 1\n»«#endif\n»",
        "#define M0 «__LINE__ »\n«#define M^ M@\n»M№",
        "«#pragma GCC diagnostic ignored \"-Wx@\"\n#warning\n»",
        "«#pragma push_macro(\"a@\")\n»«#pragma pop_macro(\"b\")\n»",
    ];
    for pattern in preprocessed {
        compiles(&repeated(pattern, 100_000), "-w -E");
    }
    refused(&repeated("#if 0\n«/\\\n* »", 100_000), "-E", "unterminated comment");
    let declarations = [
        "«typedef struct i@ t@ __attribute__((aligned(8))); struct c@ { int a; };»",
        "struct s0 { int a; }; «struct s^ { struct s@ a; };» int f(struct s№ s) { return 0; }",
        "static int f(«a@, »a) «int a@;» { return a; }",
    ];
    for pattern in declarations {
        compiles(&repeated(pattern, 50_000), "-c -g");
    }
    compiles(
        &repeated("union u0 { int a; }; «union u^ { union u@ a, b; };» void f(union u№ u) {}", 60),
        "-c",
    );
    let forced = "static inline __attribute__((always_inline))";
    let chain = format!(
        "int g(int); {forced} int f0(int a) {{ return g(a); }} «{forced} int f^(int a) {{ return f@(f@(a)); }}»"
    );
    compiles(&repeated(&format!("{chain} int f(int a) {{ return f№(a); }}"), 40), "-c -O0");
}
