//! The README and `docs/`: that their links, anchors and paths lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::ROOT;

fn docs() -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some("md".as_ref()))
}

fn readme() -> PathBuf {
    Path::new(ROOT).join("README.md")
}

/// Every other piece of a text, from the `first` on.
fn alternate<'a>(text: &'a str, mark: &'a str, first: usize) -> impl Iterator<Item = &'a str> {
    text.split(mark).skip(first).step_by(2)
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    alternate(&fs::read_to_string(page).unwrap(), "\n```", 0).collect()
}

/// The name that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let plain = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    plain.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

fn relative_links(page: &Path) -> Vec<String> {
    let text: String = alternate(&prose(page), "`", 0).collect();
    let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
    links.filter(|link| !link.contains("://")).map(String::from).collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (path, wanted) = link.split_once('#').unwrap_or((link, ""));
    let file = if path.is_empty() { page.into() } else { page.with_file_name(path) };
    let is_wanted = |line: &str| line.starts_with('#') && anchor(line) == wanted;
    file.exists() && (wanted.is_empty() || prose(&file).lines().any(is_wanted))
}

/// The spans of code that are a path from the repository's root, and hold no placeholder.
fn named_paths(page: &Path) -> Vec<String> {
    let is_path = |span: &&str| {
        let folder = span.split_once('/').map_or("", |(folder, _)| folder);
        !["", ".", "..", "target"].contains(&folder)
            && Path::new(ROOT).join(folder).is_dir()
            && !span.contains(|letter: char| letter.is_uppercase() || " <*{".contains(letter))
    };
    alternate(&prose(page), "`", 1).filter(is_path).map(String::from).collect()
}

#[track_caller]
fn assert_all_hold(items_of: fn(&Path) -> Vec<String>, holds: fn(&Path, &str) -> bool) {
    let (mut count, mut broken) = (0, Vec::new());
    for page in docs().chain([readme()]) {
        for item in items_of(&page) {
            count += 1;
            broken.extend((!holds(&page, &item)).then(|| format!("{}: {item}", page.display())));
        }
    }
    assert!(count > 20 && broken.is_empty(), "of {count}, these lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn links_and_anchors_resolve() {
    assert_all_hold(relative_links, resolves);
    assert!(!resolves(&readme(), "docs/absent.md") && !resolves(&readme(), "docs/c.md#absent"));
}

#[test]
fn named_files_exist() {
    assert_all_hold(named_paths, |_, path| Path::new(ROOT).join(path).exists());
}

#[test]
fn the_readme_leads_to_every_page() {
    let links = relative_links(&readme());
    for page in docs() {
        let link = format!("docs/{}", page.file_name().unwrap().display());
        assert!(links.contains(&link), "the README lacks {link}");
    }
}
