//! A camera as a flag or a file gives it, in degrees and metres.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::Deserialize;

use super::Camera;
use crate::diagnostic::{Diagnostic, Error};
use crate::files::Files;
use crate::geometry::Vec3;
use crate::scene::Stage;
use crate::spec::skeleton::{Number, Triple};
use crate::spec::text::{list, significant};
use crate::spec::{self, LARGEST_NUMBER, Located, Parsed};

/// What is left out comes from framing the figure.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct CameraSetting {
    /// From the figure's front, round towards its left.
    yaw: Option<Number>,
    /// Up from the horizon.
    pitch: Option<Number>,
    distance: Option<Number>,
    /// What it looks at. It travels with the figure.
    target: Option<Triple>,
    /// From the top of the picture to its bottom.
    field_of_view: Option<Number>,
}

#[derive(Deserialize)]
struct CameraFile {
    camera: CameraSetting,
}

impl CameraSetting {
    pub fn new(yaw: f64, pitch: f64, distance: Option<f64>) -> Result<CameraSetting, Error> {
        let [yaw, pitch, distance] =
            [Some(yaw), Some(pitch), distance].map(|given| given.map(|value| Located { value, ..Located::default() }));
        let setting = CameraSetting { yaw, pitch, distance, ..CameraSetting::default() };
        Error::gather(setting.faults().into_iter().map(|(_, fault)| fault.into()).collect())?;
        Ok(setting)
    }

    pub fn read(path: &Path, files: &mut Files) -> Result<CameraSetting, Error> {
        let Parsed { spec: CameraFile { camera }, mut report } = spec::parse_as(files.read_utf8(path)?)?;
        camera.faults().into_iter().for_each(|(number, fault)| report.add(number.span, fault));
        report.finish().map(|_| camera)
    }

    fn faults(&self) -> Vec<(&Number, Diagnostic)> {
        let limits: [(&str, &Option<Number>, RangeInclusive<f64>); 4] = [
            ("yaw", &self.yaw, -LARGEST_NUMBER..=LARGEST_NUMBER),
            ("pitch", &self.pitch, -90.0..=90.0),
            ("distance", &self.distance, 1e-6..=LARGEST_NUMBER),
            ("field_of_view", &self.field_of_view, 1.0..=120.0),
        ];
        let mut faults = Vec::new();
        for (key, given, range) in limits {
            if let Some(number) = given.as_ref().filter(|number| !range.contains(&number.value)) {
                let help = format!("give a number from {} to {}", range.start(), range.end());
                faults.push((number, Diagnostic::error(format!("a camera's {key} cannot be {}", number.value), help)));
            }
        }
        faults
    }
}

impl Camera {
    /// Takes all that the setting gives. For the rest it frames `balls`, or the stage if there are none.
    pub fn set(&mut self, setting: &CameraSetting, stage: &Stage, balls: &[(Vec3, f64)], aspect: f64) {
        let radians = |given: &Option<Number>| given.as_ref().map(|degrees| degrees.to_radians());
        self.yaw = radians(&setting.yaw).unwrap_or(self.yaw);
        self.pitch = radians(&setting.pitch).unwrap_or(self.pitch);
        self.lens = radians(&setting.field_of_view).map_or(self.lens, |angle| (0.5 * angle).tan());
        self.frame_stage(stage, aspect);
        self.distance = setting.distance.as_ref().map_or(self.distance, |own| own.value);
        self.target = setting.target.as_ref().map_or(self.target, |own| own.value.into());
        self.frame(balls, aspect);
    }

    pub fn to_toml(self) -> String {
        let text = |value: f64| significant(value, 9).to_string();
        let [yaw, pitch, field] = [self.yaw, self.pitch, 2.0 * self.lens.atan()].map(|angle| text(angle.to_degrees()));
        let (distance, target) = (text(self.distance), list(self.target.iter().map(|&part| text(part))));
        format!(
            "# For `--camera`, in degrees and metres.\n[camera]\nyaw = {yaw}\npitch = {pitch}\ndistance = {distance}\n\
             target = {target}\nfield_of_view = {field}\n"
        )
    }
}
