//! Archives, whose members are linked only if they define a symbol that is missing.
//!
//! The order of the command line matters only between two members that define the same name: the first
//! wins. A member may need any archive, and no member is read before it is needed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Claim, Error, Linkable};

/// Reads an object, given its name and bytes.
pub type Reader<'a, O> = fn(String, &'a [u8]) -> Result<O, Error>;

#[derive(Debug)]
pub enum Input<'a, O> {
    Object(O),
    Archive(Archive<'a, O>),
}

#[derive(Debug)]
pub struct Archive<'a, O> {
    pub members: Vec<Member<'a>>,
    /// Each symbol that a member defines, with the member's index.
    pub index: Vec<(&'a [u8], u32)>,
    pub read: Reader<'a, O>,
}

#[derive(Debug)]
pub struct Member<'a> {
    /// As in `libz.a(inflate.o)`.
    pub name: String,
    pub bytes: &'a [u8],
}

impl<'a, O: Linkable<'a>> Archive<'a, O> {
    /// Does what `ranlib` would have done, if nothing has. It passes over the members that are not objects.
    pub fn indexed(mut self, is_object: impl Fn(&[u8]) -> bool) -> Result<Archive<'a, O>, Error> {
        if self.index.is_empty() {
            for (number, member) in (0..).zip(&self.members).filter(|(_, member)| is_object(member.bytes)) {
                let object = (self.read)(member.name.clone(), member.bytes)?;
                self.index.extend(object.defined_names().map(|name| (name, number)));
            }
        }
        Ok(self)
    }

    /// Every member, needed or not.
    pub fn into_objects(self) -> Result<Vec<O>, Error> {
        self.members.into_iter().map(|member| (self.read)(member.name, member.bytes)).collect()
    }
}

/// Appends to `objects` the members that they, `others`, or those members in turn need.
///
/// `others` are the claims of what is not yet an object: modules of IR, and the output's own entry point.
pub fn load_members<'a: 'n, 'n, O: Linkable<'a>>(
    objects: &mut Vec<O>,
    archives: &[Archive<'a, O>],
    others: impl IntoIterator<Item = (&'n [u8], Claim)>,
) -> Result<(), Error> {
    load_members_with(objects, archives, others, |_| {})
}

/// The same, where `prepare` may change each member's symbols before they count.
pub fn load_members_with<'a: 'n, 'n, O: Linkable<'a>>(
    objects: &mut Vec<O>,
    archives: &[Archive<'a, O>],
    others: impl IntoIterator<Item = (&'n [u8], Claim)>,
    prepare: impl Fn(&mut O),
) -> Result<(), Error> {
    if archives.is_empty() {
        return Ok(());
    }
    let mut offers = FxHashMap::default();
    for (number, archive) in archives.iter().enumerate() {
        for &(name, member) in &archive.index {
            offers.entry(name).or_insert((number, member));
        }
    }
    let mut needs = Needs { offers: &offers, defined: FxHashSet::default(), wanted: Vec::new() };
    others.into_iter().for_each(|(name, claim)| needs.add(name, claim));
    objects.iter().flat_map(O::claims).for_each(|(name, claim)| needs.add(name, claim));
    let mut loaded = FxHashSet::default();
    let mut next = 0;
    while let Some(&name) = needs.wanted.get(next) {
        next += 1;
        if let Some(&(archive, member)) = offers.get(name)
            && !needs.defined.contains(name)
            && loaded.insert((archive, member))
        {
            let archive = &archives[archive];
            let member = &archive.members[member as usize];
            let mut object = (archive.read)(member.name.clone(), member.bytes)?;
            prepare(&mut object);
            object.claims().for_each(|(name, claim)| needs.add(name, claim));
            objects.push(object);
        }
    }
    Ok(())
}

/// Knows only the names that an archive offers, which in a large program are few.
struct Needs<'o, 'n> {
    offers: &'o FxHashMap<&'n [u8], (usize, u32)>,
    defined: FxHashSet<&'n [u8]>,
    wanted: Vec<&'n [u8]>,
}

impl<'n> Needs<'_, 'n> {
    #[inline]
    fn add(&mut self, name: &'n [u8], claim: Claim) {
        if !self.offers.contains_key(name) {
            return;
        }
        if claim.is_definition() {
            self.defined.insert(name);
        } else if claim.wants_definition() {
            self.wanted.push(name);
        }
    }
}
