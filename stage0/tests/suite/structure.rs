//! No module of the package imports in a circle.
//!
//! An import counts against the two siblings, files or folders, in which its ends lie. A module's parent holds it,
//! so importing from there is a circle too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::support::ROOT;

/// From the crate's root.
type Name = Vec<String>;

fn read_modules(folder: &Path, name: &[String], modules: &mut BTreeMap<Name, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let inner = [name, &[stem.into()]].concat();
        if path.is_dir() {
            read_modules(&path, &inner, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = if matches!(stem, "mod" | "lib") { name.to_vec() } else { inner };
            modules.insert(name, fs::read_to_string(&path).unwrap());
        }
    }
}

/// Every path in the code that starts with `crate` or `super`, with the braces of a `use` multiplied out.
fn paths(source: &str) -> Vec<Name> {
    let code = source.split("#[cfg(test)]").next().unwrap().lines();
    let code: String = code.flat_map(|line| [line.split("//").next().unwrap(), " "]).collect();
    let starts = ["crate::", "super::"].into_iter().flat_map(|start| code.match_indices(start));
    starts.filter(|&(at, _)| !code[..at].ends_with(':')).flat_map(|(at, _)| tree(&mut &code[at..])).collect()
}

/// Takes one path, or one tree of them, from the start of `text`.
fn tree(text: &mut &str) -> Vec<Name> {
    *text = text.trim_start();
    if text.starts_with('{') {
        let mut paths = Vec::new();
        while !text.starts_with('}') {
            *text = &text[1..];
            paths.extend(tree(text));
            *text = &text[text.find([',', '}']).unwrap()..];
        }
        *text = &text[1..];
        return paths;
    }
    let word;
    (word, *text) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    let Some(rest) = text.strip_prefix("::") else {
        return Vec::from_iter((!word.is_empty()).then(|| vec![word.into()]));
    };
    *text = rest;
    let tails = if rest.starts_with(['*', '<']) { vec![Vec::new()] } else { tree(text) };
    tails.into_iter().map(|tail| [vec![word.into()], tail].concat()).collect()
}

/// The innermost module that a path in `from` names.
fn resolve(from: &Name, path: &Name, modules: &BTreeMap<Name, String>) -> Name {
    let mut name = from.clone();
    for word in path {
        match word.as_str() {
            "crate" => name.clear(),
            "super" => _ = name.pop(),
            _ => name.push(word.clone()),
        }
    }
    while !modules.contains_key(&name) {
        name.pop();
    }
    name
}

/// The imports that are left once all those that lead to no circle, or come from none, are dropped.
fn circles(modules: &BTreeMap<Name, String>) -> Vec<String> {
    let mut imports = BTreeSet::new();
    for (from, source) in modules {
        for to in paths(source).iter().map(|path| resolve(from, path, modules)) {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let [own, other] = [from, &to].map(|name| name[..name.len().min(shared + 1)].join("::"));
            if shared == to.len() && shared < from.len() {
                imports.insert((other.clone(), own.clone()));
            }
            imports.extend((shared < from.len()).then_some((own, other)));
        }
    }
    loop {
        let before = imports.clone();
        imports.retain(|(from, to)| {
            before.iter().any(|it| it.0 == *to) && before.iter().any(|it| it.1 == *from)
        });
        if imports == before {
            return imports.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        }
    }
}

#[test]
fn no_module_imports_in_a_circle() {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(ROOT).join("stage0/src"), &[], &mut modules);
    assert!(modules.values().flat_map(|source| paths(source)).count() > 100);
    assert_eq!(circles(&modules), [""; 0]);
}

#[test]
fn circles_are_found() {
    let cases: [([&str; 3], &[&str]); 4] = [
        (["use super::y::Y;", "use crate::b::B;", ""], &[]),
        (["use super::{y::{self, Y}, x};", "super::x::f();", ""], &["a::x -> a::y", "a::y -> a::x"]),
        (["use crate::{\nb::B,\n};", "", "use crate::a::y;"], &["a -> b", "b -> a"]),
        (["use super::A;", "", ""], &["a -> a::x", "a::x -> a"]),
    ];
    for ([x, y, b], expected) in cases {
        let sources = [("", ""), ("a", ""), ("a x", x), ("a y", y), ("b", b)];
        let module =
            |(name, text): (&str, &str)| (name.split_whitespace().map(String::from).collect(), text.into());
        assert_eq!(circles(&sources.map(module).into()), expected);
    }
}
