//! Parsers for the values of flags. Each error says what to write instead.

use std::path::PathBuf;

use crate::files::extension;

/// Every GPU can draw this size, also at the doubled size that smooths edges.
const LARGEST_PICTURE: u32 = 4096;

pub(super) fn output_path(text: &str, known: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_known = known.contains(&extension(&path).as_str());
    if is_known { Ok(path) } else { Err(format!("the name must end in .{}", known.join(" or ."))) }
}

pub(super) fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or(format!("`{text}` is not a finite number"))
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    number(text).and_then(|time| if time >= 0.0 { Ok(time) } else { Err("a sequence starts at time 0".to_owned()) })
}

pub(super) fn above_zero(text: &str) -> Result<f64, String> {
    number(text).and_then(|number| {
        if number > 0.0 && number <= 1e9 { Ok(number) } else { Err("it must be above 0, and at most 1e9".to_owned()) }
    })
}

/// One of a list, which may have a space after each comma.
pub(super) fn name(text: &str) -> Result<String, String> {
    Some(text.trim().to_owned())
        .filter(|name| !name.is_empty())
        .ok_or("write names with a comma between them".to_owned())
}

pub(super) fn named_number(text: &str) -> Result<(String, f64), String> {
    // A name may hold `=` too.
    let (name, value) = text.rsplit_once('=').ok_or("write a name, `=` and a number, such as biceps=0.5")?;
    Ok((name.to_owned(), number(value)?))
}

pub(super) fn named_position(text: &str) -> Result<(String, [f64; 3]), String> {
    let form = "write a bone, `=` and three numbers, such as hand_l=0.3,1.5,0.3";
    let (name, position) = text.rsplit_once('=').ok_or(form)?;
    let numbers: Vec<f64> = position.trim_matches(['[', ']']).split(',').map(number).collect::<Result<_, _>>()?;
    Ok((name.to_owned(), numbers.try_into().map_err(|_| form)?))
}

pub(super) fn picture_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (1..=LARGEST_PICTURE).contains(pixels));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("write a width and a height from 1 to {LARGEST_PICTURE}, such as 1280x720"))
}
