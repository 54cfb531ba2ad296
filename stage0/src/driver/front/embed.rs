//! `--embed`: packs folders into the bytes that `runtime/c/wasi/embedded.h` describes.
//!
//! Only names and contents are kept, in sorted order, so equal trees give equal bytes on any host.

use c_front::preprocess::Dependency;
use runtime::layout::{EmbeddedNode, Object};

use crate::driver::context::{Context, Error};
use crate::host;

/// Every offset must fit in a word, and an executable's data must stay within reach of its code.
const MAX_BYTES: usize = 1 << 30;
const NODE_BYTES: usize = EmbeddedNode::SIZE as usize;
/// The folder whose entries are the embedded ones. The node before it is only a mark.
const TOP: usize = 1;

#[derive(Default)]
struct Node {
    name: String,
    /// On the host.
    path: String,
    parent: usize,
    /// The device and inode of a folder.
    folder: Option<(u64, u64)>,
    /// Its entries among the nodes, or its bytes among the contents.
    start: usize,
    length: usize,
}

#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    contents: Vec<u8>,
    /// The size that the nodes and their names will have.
    index_bytes: usize,
}

impl Tree {
    /// `entries` are names with their paths on the host.
    fn add_entries(&mut self, parent: usize, mut entries: Vec<(String, String)>) {
        entries.sort_unstable();
        (self.nodes[parent].start, self.nodes[parent].length) = (self.nodes.len(), entries.len());
        self.index_bytes += entries.iter().map(|(name, _)| NODE_BYTES + name.len() + 1).sum::<usize>();
        self.nodes.extend(entries.into_iter().map(|(name, path)| Node {
            name,
            path,
            parent,
            ..Node::default()
        }));
    }

    fn lies_within(&self, mut node: usize, folder: (u64, u64)) -> bool {
        while node != TOP && self.nodes[node].folder != Some(folder) {
            node = self.nodes[node].parent;
        }
        node != TOP
    }

    fn into_bytes(self) -> Vec<u8> {
        let names_start = self.nodes.len() * NODE_BYTES;
        let contents_start = names_start + self.nodes.iter().map(|node| node.name.len() + 1).sum::<usize>();
        let (mut bytes, mut names) = (Vec::with_capacity(contents_start + self.contents.len()), Vec::new());
        for (number, node) in self.nodes.iter().enumerate() {
            let is_folder = node.folder.is_some() || number <= TOP;
            let start = if is_folder { node.start } else { contents_start + node.start };
            let (name, parent, length) = (names_start + names.len(), node.parent, node.length);
            let mut record = [0; NODE_BYTES];
            for (member, value) in
                (EmbeddedNode { is_folder: is_folder.into(), name, parent, start, length }).members()
            {
                let size = member.size as usize;
                record[member.offset as usize..][..size]
                    .copy_from_slice(&(value as u64).to_le_bytes()[..size]);
            }
            bytes.extend(record);
            names.extend(node.name.bytes().chain([0]));
        }
        bytes.extend(names);
        bytes.extend(self.contents);
        bytes
    }
}

pub fn pack(cx: &Context) -> Result<Vec<u8>, Error> {
    let folders = &cx.options.grants.embedded;
    if !ir::IS_WHOLE || folders.is_empty() {
        return Ok(vec![0]);
    }
    let mut tree = Tree { nodes: vec![Node::default(), Node::default()], ..Tree::default() };
    tree.add_entries(TOP, folders.iter().map(|(host, guest)| (guest.clone(), host.clone())).collect());
    // Each folder appends its entries, so this walks the whole tree, level by level.
    let mut number = TOP + 1;
    while number < tree.nodes.len() {
        let path = std::mem::take(&mut tree.nodes[number].path);
        fill(cx, &mut tree, number, &path).map_err(|problem| format!("cannot embed '{path}': {problem}"))?;
        number += 1;
    }
    Ok(tree.into_bytes())
}

fn fill(cx: &Context, tree: &mut Tree, number: usize, path: &str) -> Result<(), String> {
    let (info, parent) = (cx.host.info(path), tree.nodes[number].parent);
    if parent != TOP && info.is_some_and(|info| info.regular) {
        let bytes = cx.host.read(path).map_err(|error| host::describe(&error))?;
        (tree.nodes[number].start, tree.nodes[number].length) = (tree.contents.len(), bytes.len());
        tree.contents.extend(bytes);
        cx.record("", [Dependency { path: path.to_owned(), system: false }]);
    } else {
        let names = cx.host.list(path).map_err(|error| host::describe(&error))?;
        let identity = info.ok_or("it changed while it was being read")?.identity;
        if tree.lies_within(parent, identity) {
            return Err("a symbolic link leads back to a folder that holds it".into());
        }
        tree.nodes[number].folder = Some(identity);
        let folder = path.trim_end_matches('/');
        tree.add_entries(
            number,
            names.into_iter().map(|name| (name.clone(), format!("{folder}/{name}"))).collect(),
        );
    }
    if tree.index_bytes + tree.contents.len() > MAX_BYTES {
        return Err("the embedded files are larger than the limit of 1 GiB".into());
    }
    Ok(())
}
