//! The window's own font, and the system's for any letter that it lacks.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use ab_glyph::{Font, FontRef, FontVec};

static OWN: LazyLock<Option<FontVec>> = LazyLock::new(|| {
    let fonts = kiss3d::egui::FontDefinitions::default();
    FontVec::try_from_vec(fonts.font_data.get("Ubuntu-Light")?.font.to_vec()).ok()
});

/// They are listed only once a letter is missed, which for most users is never.
static SYSTEM: LazyLock<Mutex<SystemFonts>> = LazyLock::new(|| {
    let mut listed = fontdb::Database::new();
    listed.load_system_fonts();
    Mutex::new(SystemFonts { listed, loaded: Vec::new(), by_letter: HashMap::new() })
});

struct SystemFonts {
    listed: fontdb::Database,
    loaded: Vec<&'static SystemFont>,
    by_letter: HashMap<char, Option<&'static SystemFont>>,
}

/// Once loaded, it stays until the program ends.
pub(in crate::viewer) struct SystemFont {
    pub name: String,
    pub font: FontVec,
    /// Among the faces of its file.
    pub index: u32,
}

fn has(font: &impl Font, letter: char) -> bool {
    font.glyph_id(letter).0 != 0
}

/// With no font that has the letter, it is the window's own, which draws a box.
pub(super) fn font_for(letter: char) -> Option<&'static FontVec> {
    system_font_for(letter).map(|system| &system.font).or(OWN.as_ref())
}

/// `None` if the window's own font has the letter, or if no font has.
pub(in crate::viewer) fn system_font_for(letter: char) -> Option<&'static SystemFont> {
    if letter.is_control() || OWN.as_ref().is_some_and(|own| has(own, letter)) {
        return None;
    }
    let mut fonts = SYSTEM.lock().unwrap_or_else(PoisonError::into_inner);
    let SystemFonts { listed, loaded, by_letter } = &mut *fonts;
    *by_letter.entry(letter).or_insert_with(|| {
        loaded.iter().copied().find(|known| has(&known.font, letter)).or_else(|| {
            let found: &'static SystemFont = Box::leak(load(listed, letter)?.into());
            loaded.push(found);
            Some(found)
        })
    })
}

/// The plainest face that has the letter.
fn load(listed: &fontdb::Database, letter: char) -> Option<SystemFont> {
    let mut faces: Vec<_> = listed.faces().collect();
    faces.sort_by_key(|face| {
        (face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400), face.monospaced, &face.post_script_name)
    });
    faces.into_iter().find_map(|face| {
        listed.with_face_data(face.id, |bytes, index| {
            FontRef::try_from_slice_and_index(bytes, index).ok().filter(|font| has(font, letter))?;
            let font = FontVec::try_from_vec_and_index(bytes.to_vec(), index).ok()?;
            Some(SystemFont { name: face.post_script_name.clone(), font, index })
        })?
    })
}
