//! Curves over one axis, in panels. The commands draw them with plotters, and the studio shows the same ones live.

mod drawing;
mod loads;
mod sweep;

#[cfg(feature = "viewer")]
pub(crate) use drawing::draw;
pub(crate) use loads::LoadCurves;
pub(crate) use sweep::Sweep;

/// Told apart also with the common kinds of colour blindness, for the first seven. They read on white and on dark grey.
const PALETTE: [[u8; 3]; 12] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [128, 128, 128],
    [136, 84, 208],
    [140, 170, 30],
    [214, 39, 70],
    [150, 100, 60],
    [20, 190, 190],
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Plot {
    pub title: String,
    /// With its unit, as a panel's title is.
    pub x_title: String,
    /// Rising.
    pub xs: Vec<f64>,
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub title: String,
    pub curves: Vec<Curve>,
}

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub name: String,
    /// One for each x.
    pub ys: Vec<f64>,
    /// The same before a what-if's changes, where that differs. It is drawn dashed.
    pub before: Option<Vec<f64>>,
}

impl Curve {
    fn new(name: &str, ys: Vec<f64>, before: Option<Vec<f64>>) -> Curve {
        let size = ys.iter().fold(0.0, |most, y| y.abs().max(most));
        let differs = |before: &Vec<f64>| before.iter().zip(&ys).any(|(old, new)| (old - new).abs() > 1e-3 * size);
        Curve { name: name.to_owned(), before: before.filter(differs), ys }
    }
}

/// Of a panel's curve of this index, in sRGB. Each further round of the palette is paler.
pub(crate) fn curve_color(index: usize) -> [u8; 3] {
    let paleness = [0.0, 0.45, 0.25][index / PALETTE.len() % 3];
    PALETTE[index % PALETTE.len()].map(|channel| (f64::from(channel) * (1.0 - paleness) + 255.0 * paleness) as u8)
}
