//! Which gold character each predicted one is.

use std::collections::HashMap;

use tacit_base::text::same_name::loose_key;
use tacit_items::graph::Character;

/// For each of `predicted`, an index into `gold`. Several may be the same person, and order plays no part.
pub fn identify(gold: &[Character], predicted: &[Character]) -> Vec<Option<usize>> {
    let numbered = || gold.iter().zip(0..);
    let exact: HashMap<&str, usize> =
        numbered().map(|(character, index)| (&*character.name, index)).collect();
    let names = owners(numbered().map(|(character, index)| (&character.name, index)));
    let aliases = owners(
        numbered().flat_map(|(character, index)| character.aliases.iter().map(move |alias| (alias, index))),
    );
    let identify = |Character { name, aliases: others, .. }: &Character| {
        let own = [loose_key(name)];
        let others = others.iter().map(|alias| loose_key(alias)).collect::<Vec<_>>();
        let clues = [(&own[..], &names), (&own, &aliases), (&others, &names), (&others, &aliases)];
        exact.get(&**name).copied().or_else(|| {
            clues.into_iter().find_map(|(keys, owners)| {
                let mut named = keys.iter().filter_map(|key| *owners.get(key)?);
                named.next().filter(|&first| named.all(|other| other == first))
            })
        })
    };
    predicted.iter().map(identify).collect()
}

/// A name that several characters go by is nobody's.
fn owners<'a>(names: impl Iterator<Item = (&'a String, usize)>) -> HashMap<String, Option<usize>> {
    let mut owners = HashMap::new();
    for (name, index) in names {
        owners.entry(loose_key(name)).or_insert(Some(index)).take_if(|owner| *owner != index);
    }
    owners
}
