//! Names for formats that cannot hold any text.

use std::collections::HashSet;

/// Each name with the letters that `is_safe` refuses turned to `_`, and a number added where two would
/// be the same or one would be `reserved`. A name that needs no change keeps its spelling.
pub(super) fn safe_and_unique(names: &[&str], reserved: &[&str], is_safe: fn(char) -> bool) -> Vec<String> {
    let is_kept = |name: &str| !name.is_empty() && name.chars().all(is_safe) && !reserved.contains(&name);
    let mut taken: HashSet<String> =
        names.iter().filter(|name| is_kept(name)).chain(reserved).map(|&name| name.to_owned()).collect();
    let rename = |name: &&str| {
        if is_kept(name) {
            return (*name).to_owned();
        }
        let stem = if name.is_empty() { "_".to_owned() } else { name.replace(|letter| !is_safe(letter), "_") };
        let mut candidates = [stem.clone()].into_iter().chain((2..).map(|number: u64| format!("{stem}_{number}")));
        candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default()
    };
    names.iter().map(rename).collect()
}
