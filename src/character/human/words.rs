//! The words in a joint's name. They only hint at its part: `Shoulder` is a collarbone in one rig and an upper arm in
//! the next.

use heck::ToSnakeCase;

#[derive(Clone, Debug, Default)]
pub(crate) struct Words(Vec<String>);

pub(super) const LEG: &[&str] = &["leg", "thigh", "femur", "knee", "shin", "calf", "tibia", "foot", "ankle", "toe"];
pub(super) const ARM: &[&str] = &["arm", "shoulder", "humerus", "elbow", "ulna", "hand", "wrist"];
/// Whole words, of pairs that look like limbs.
pub(super) const NO_LIMB: &[&str] = &["wing", "tail", "skirt", "hair", "cape", "coat", "ear", "breast", "ik", "pole"];
/// Of joints that lie in a limb's chain, and are none of its three main ones.
pub(super) const MINOR: &[&str] = &["twist", "roll", "finger", "thumb", "index", "middle", "pinky", "toe"];
/// The thumb, and then the others in order.
pub(super) const FINGERS: [&[&str]; 5] = [&["thumb"], &["index"], &["mid"], &["ring"], &["little", "pinky"]];

/// A joint's name without a prefix such as `mixamorig:`.
pub(crate) fn without_prefix(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

impl Words {
    /// Words that all the names start with, such as `Bip01` or `Armature`, say nothing and are left out.
    pub(super) fn of_all<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Words> {
        let split = |name| without_prefix(name).to_snake_case().split('_').map(str::to_owned).collect();
        let mut all: Vec<Vec<String>> = names.map(split).collect();
        // Each name keeps its last word.
        let is_shared = |&place: &usize| {
            all.len() > 1 && all.iter().all(|words| place + 1 < words.len() && words[place] == all[0][place])
        };
        let shared = (0..).take_while(is_shared).count();
        all.iter_mut().for_each(|words| drop(words.drain(..shared)));
        all.into_iter().map(Words).collect()
    }

    /// Whether any of `parts` is anywhere in the name.
    pub fn has(&self, parts: &[&str]) -> bool {
        let joined = self.0.concat();
        parts.iter().any(|part| joined.contains(part))
    }

    pub(super) fn has_whole(&self, words: &[&str]) -> bool {
        self.0.iter().any(|own| words.contains(&own.trim_end_matches(|letter: char| letter.is_ascii_digit())))
    }

    /// 1 for the left, −1 for the right, and 0 if the name does not say.
    pub(super) fn side(&self) -> f64 {
        let says = |word: &str, letter: &str| {
            let is_run_together =
                |own: &String| own.strip_prefix(letter).is_some_and(|rest| LEG.contains(&rest) || ARM.contains(&rest));
            self.has(&[word]) || self.has_whole(&[letter]) || self.0.iter().any(is_run_together)
        };
        f64::from(says("left", "l")) - f64::from(says("right", "r"))
    }
}
