use std::io;

use super::*;
use crate::preprocess::{Define, Files, Options};
use crate::source::Text;

struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &str) -> io::Result<Text> {
        Ok(Text::default())
    }
}

fn read<T>(text: &str, defined: &str, reader: impl FnOnce(&mut Preprocessor) -> T) -> T {
    let defines = vec![Define::Set(defined.into())];
    let options = Options { defines, include_dirs: vec![".".into()], ..Options::default() };
    let mut preprocessor =
        Preprocessor::new(&options, &NoFiles, "a.c", Text::Owned(text.into()), crate::FEATURES);
    let outcome = reader(&mut preprocessor);
    assert_eq!(preprocessor.report().text, "");
    outcome
}

/// Reads the text once under each of the macros.
fn items<'a>(text: &'a str, macros: &[&str]) -> Result<Vec<Item<'a>>, String> {
    let mut survey = Survey::default();
    macros.iter().for_each(|name| read(text, name, |preprocessor| survey.read(preprocessor)));
    survey.items("a.c", text)
}

/// Each item's names, and its text with a mark before each `x` that is ordinary (`$`) or a tag (`@`).
fn summary(text: &str, macros: &[&str]) -> Vec<String> {
    let marked = |&(word, role): &(&str, Role)| match (word, role) {
        ("x", Role::Ordinary) => "$x".to_owned(),
        ("x", Role::Tag) => "@x".to_owned(),
        _ => word.to_owned(),
    };
    let line = |item: &Item| {
        let mut names: Vec<_> = item.declarations.iter().map(|it| it.name.as_str()).collect();
        names.dedup();
        format!("{}: {}", names.join(" "), item.words.iter().map(marked).collect::<String>())
    };
    items(text, macros).unwrap().iter().map(line).collect()
}

#[test]
fn any_declarator_is_understood() {
    let text =
        "typedef int (*(*table)[2])(int a);\nstatic table (x), *y = &x;\nint old(b) int b; { return b; }";
    let expected = [
        "table: typedef int (*(*table)[2])(int a);",
        "x y: static table ($x), *y = &$x;",
        "old: int old(b) int b; { return b; }",
    ];
    assert_eq!(summary(text, &["A"]), expected);
}

#[test]
fn members_and_tags_are_told_from_other_names() {
    let text = "struct x { int (x)[2]; } x;\nlong at = __builtin_offsetof(struct x, x) + sizeof x.x;";
    let expected =
        ["x: struct @x { int (x)[2]; } $x;", "at: long at = __builtin_offsetof(struct @x, x) + sizeof $x.x;"];
    assert_eq!(summary(text, &["A"]), expected);
}

#[test]
fn a_macro_may_make_declarations() {
    let text = "#define PAIR(a, b) int a; int b(void) { return a; }\nPAIR(p,\n q)\nint r;";
    assert_eq!(summary(text, &["A"])[1..], ["p q: PAIR(p,\n q)", "r: int r;"]);
}

#[test]
fn a_comment_stays_with_the_item_right_below_it() {
    let text = "/* file */\n\n/* one\n\n*/\n// two\nint a; /* after */\nint b;";
    assert_eq!(summary(text, &["A"]), ["a: /* one\n\n*/\n// two\nint a;", "b: int b;"]);
}

#[test]
fn every_group_with_a_declaration_must_be_read() {
    let text = "#ifdef A\nint a;\n#elif defined B\nint b;\n#else\n#define c 0\n#endif";
    assert_eq!(summary(text, &["A", "B"]), [format!("c a b: {text}")]);
    assert!(items(text, &["A"]).err().unwrap().starts_with("a.c:4: "));
}

#[test]
fn symbols_have_their_linkage_and_parameters() {
    let text = "#include <a/b.h>\ntypedef char *text;\nstatic int f(text, long, int[]);\nint f(text a, long b, int *c) { return 0; }\nextern int v;";
    let items = items(text, &["A"]).unwrap();
    assert_eq!(items[0].include, Some(Include::Bracketed("a/b.h")));
    let function = |is_definition| Entity::Function {
        is_static: true,
        is_definition,
        pointers: vec![true, false, true],
    };
    let entities: Vec<_> = items[2..].iter().map(|item| item.declarations[0].entity.clone()).collect();
    assert_eq!(
        entities,
        [function(false), function(true), Entity::Variable { is_static: false, is_definition: false }]
    );
}

#[test]
fn layouts_open_inner_structs_and_give_enumerators() {
    let text =
        "enum e { B = 'b', C }; struct s { char a; struct { short b; long c[2]; } in; union { int d; } u; };";
    let found = read(text, "A", layouts);
    assert_eq!(found.enumerations["e"], [("B".into(), 98), ("C".into(), 99)]);
    let Record { size, members } = &found.records["s"];
    let members: Vec<_> =
        members.iter().map(|it| format!("{} {} {}", it.path.join("."), it.offset, it.size)).collect();
    assert_eq!((*size, members.join(", ").as_str()), (40, "a 0 1, in.b 8 2, in.c 16 16, u 32 4"));
}
