//! Measured forces, from OpenSim's `ExternalLoads` file and the table that it names.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::GroundForce;
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Report, Source, Span, suggestion};
use crate::files::Files;
use crate::geometry::{Curve, Frame, Point, Rotation, Vec3};
use crate::import::{ExternalForce, opensim_upright, read_external_loads};
use crate::kinematics::{BoneId, Wrench};
use crate::model::Model;
use crate::spec::Name;
use crate::spec::recording::{Column, Recording};
use crate::spec::text::number;

/// Splines are made through so many rows at a time, with a margin after which they have forgotten their ends.
const STRETCH_ROWS: usize = 1024;
const MARGIN_ROWS: usize = 24;

/// Forces that were measured, such as a force plate's, matched to one model's bones. Clones share their numbers.
///
/// They are in OpenSim's axes, where a figure faces +X, and are turned as an imported model is.
#[derive(Clone)]
pub struct ExternalLoads(Arc<Measurements>);

struct Measurements {
    source: Arc<Source>,
    /// Where the file names its table.
    table: Span,
    times: Vec<f64>,
    /// Those that no force uses are empty.
    columns: Vec<Vec<f64>>,
    forces: Vec<Force>,
    warnings: Vec<Diagnostic>,
}

struct Force {
    bone: BoneId,
    /// The columns of x, y and z.
    force: Option<[usize; 3]>,
    point: Option<[usize; 3]>,
    torque: Option<[usize; 3]>,
    /// `None` for the ground's.
    force_frame: Option<BoneId>,
    point_frame: Option<BoneId>,
}

impl ExternalLoads {
    /// Reads an `ExternalLoads` XML file, and the `.mot`, `.sto` or `.csv` table that it names.
    pub fn read(path: impl AsRef<Path>, model: &Model, files: &mut Files) -> Result<ExternalLoads, Error> {
        let path = path.as_ref();
        if crate::spec::recording::is_recording(path) {
            let message = format!("{} is a table, and does not say which bones its forces act on", path.display());
            return Err(Error::new(message, "give OpenSim's ExternalLoads XML file that names it"));
        }
        let source = files.read_text(path)?;
        let file = read_external_loads(&source)?;
        let table = file.data_file.span;
        let recording = Recording::read(&find_table(&source, &file.data_file, files), files).map_err(|cause| {
            let is_missing = cause.kind() == ErrorKind::FileNotFound;
            if is_missing { cause.with_help("give its path relative to this file").at(&source, table) } else { cause }
        })?;

        let mut report = Report::new(source.clone());
        let forces: Vec<Force> =
            file.forces.iter().filter_map(|force| matched(force, &recording, model, &mut report)).collect();
        let mut warnings = report.finish()?;
        // A warning would keep the table's whole text in memory.
        warnings.extend(recording.warnings.iter().map(Diagnostic::without_source));
        let is_used = |index: usize| {
            forces.iter().flat_map(|own| [own.force, own.point, own.torque]).flatten().any(|used| used.contains(&index))
        };
        let kept = |(index, column): (usize, Column)| column.values.ok().filter(|_| is_used(index)).unwrap_or_default();
        let columns = recording.columns.into_iter().enumerate().map(kept).collect();
        Ok(ExternalLoads(Arc::new(Measurements { source, table, times: recording.times, columns, forces, warnings })))
    }

    /// The times of the first row and the last, in seconds.
    pub fn time_range(&self) -> [f64; 2] {
        [self.0.times[0], self.0.times[self.0.times.len() - 1]]
    }

    pub(super) fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    pub(super) fn check_covers(&self, [start, end]: [f64; 2]) -> Result<(), Diagnostic> {
        let [first, last] = self.time_range();
        // Two clocks that round differently may be a row apart.
        let slack = ((last - first) / self.0.times.len() as f64).min(0.01) + 1e-6;
        if first <= start + slack && last >= end - slack {
            return Ok(());
        }
        let [first, last, start, end] = [first, last, start, end].map(|seconds| number(seconds, 4));
        let message =
            format!("these forces run from {first} to {last} s, and do not cover the motion, from {start} to {end} s");
        let help = "check that both are of one trial and on one clock, or cut the motion to the forces' time";
        Err(Diagnostic::error(message, help).at(&self.0.source, self.0.table))
    }
}

impl fmt::Debug for ExternalLoads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExternalLoads").field("file", &self.0.source.name).finish_non_exhaustive()
    }
}

/// OpenSim's window writes a full path, which is wrong once the folder has moved. The table is then beside the file.
fn find_table(source: &Source, name: &str, files: &Files) -> PathBuf {
    let as_written = files.beside(source, name);
    let beside = files.beside(source, name.rsplit(['/', '\\']).next().unwrap_or(name));
    files.find_in_any_case(&as_written).or_else(|| files.find_in_any_case(&beside)).unwrap_or(as_written)
}

fn matched(written: &ExternalForce, recording: &Recording, model: &Model, report: &mut Report) -> Option<Force> {
    let mut bone =
        |name: Option<&Name>| name.and_then(|name| report.look_up(name.span, || model.skeleton.find_bone(name)));
    let [bone, force_frame, point_frame] =
        [Some(&written.body), written.force_frame.as_ref(), written.point_frame.as_ref()].map(&mut bone);
    let [force, point, torque] = [&written.force, &written.point, &written.torque]
        .map(|name| name.as_ref().and_then(|name| report.look_up(name.span, || vector_columns(name, recording))));
    Some(Force { bone: bone?, force, point, torque, force_frame, point_frame })
}

/// Those named `identifier` and x, y and z; or else, as in OpenSim, the only three whose names start with it.
fn vector_columns(identifier: &str, recording: &Recording) -> Result<[usize; 3], Diagnostic> {
    let endings = recording.columns.iter().enumerate().filter_map(|(index, column)| {
        let (start, ending) = column.name.split_at_checked(identifier.len())?;
        start.eq_ignore_ascii_case(identifier).then_some((index, ending.trim_start_matches(['_', '.'])))
    });
    let endings: Vec<(usize, &str)> = endings.collect();
    let ending_in = |axis: &str| Some(endings.iter().find(|(_, ending)| ending.eq_ignore_ascii_case(axis))?.0);
    let columns = match (["x", "y", "z"].map(ending_in), &endings[..]) {
        ([Some(x), Some(y), Some(z)], _) => [x, y, z],
        ([None, None, None], &[x, y, z]) => [x.0, y.0, z.0],
        (found, _) => {
            let axis = ["x", "y", "z"][found.iter().position(Option::is_none).unwrap_or(0)];
            let (missing, table) = (format!("{identifier}{axis}"), &recording.source.name);
            let help = match endings.is_empty() {
                true => suggestion(&missing, recording.columns.iter().map(|column| column.name.as_str()), "columns"),
                false => "a force, a point and a torque each need three columns: x, y and z".to_owned(),
            };
            return Err(
                Diagnostic::error(format!("{table} has no column `{missing}`"), help).of_kind(ErrorKind::UnknownName)
            );
        }
    };
    columns.iter().try_for_each(|&index| recording.columns[index].numbers(&recording.source).map(drop))?;
    Ok(columns)
}

/// Reads the measurements between their rows, by cubic splines as OpenSim does.
#[derive(Clone, Debug)]
pub(super) struct Plates {
    loads: ExternalLoads,
    /// Its index, and a spline for each column that is used.
    stretch: Option<(usize, Vec<Option<Curve>>)>,
}

impl Plates {
    pub fn new(loads: ExternalLoads) -> Plates {
        Plates { loads, stretch: None }
    }

    pub fn bones(&self) -> impl Iterator<Item = BoneId> {
        self.loads.0.forces.iter().map(|force| force.bone)
    }

    /// Adds the forces at `time` to each bone's wrench in `applied`, and to its entry in `ground`.
    pub fn apply(
        &mut self,
        model: &Model,
        frames: &[Frame],
        time: f64,
        applied: &mut [Wrench],
        ground: &mut [GroundForce],
    ) {
        let [first, last] = self.loads.time_range();
        let (Measurements { times, columns, forces, .. }, time) = (&*self.loads.0, time.clamp(first, last));
        let index = times.partition_point(|&row| row < time) / STRETCH_ROWS;
        self.stretch.take_if(|(own, _)| *own != index);
        let (_, splines) = self.stretch.get_or_insert_with(|| {
            let rows = (index * STRETCH_ROWS).saturating_sub(MARGIN_ROWS)
                ..times.len().min((index + 1) * STRETCH_ROWS + MARGIN_ROWS);
            let keys = |column: &[f64]| rows.clone().map(|row| [times[row], column[row]]).collect();
            (index, columns.iter().map(|column| (!column.is_empty()).then(|| Curve::spline(keys(column)))).collect())
        });
        let vector = |columns: Option<[usize; 3]>| {
            let value = |column: usize| splines[column].as_ref().map_or(0.0, |spline| spline.value(time));
            columns.map_or_else(Vec3::zeros, |columns| columns.map(value).into())
        };
        let axes = |frame: Option<BoneId>| {
            let turn = frame
                .map_or(Rotation::identity(), |BoneId(bone)| frames[bone].rotation * model.mechanics.force_axes[bone]);
            turn * opensim_upright()
        };
        let origin = |BoneId(bone)| frames[bone] * model.skeleton.bones[bone].start;
        for own in forces {
            let point = match own.point {
                Some(_) => own.point_frame.map_or(Point::origin(), origin) + axes(own.point_frame) * vector(own.point),
                None => origin(own.bone),
            };
            let [force, torque] = [own.force, own.torque].map(|columns| axes(own.force_frame) * vector(columns));
            applied[own.bone.0] += Wrench::new(&point.coords, force, torque);
            ground.iter_mut().filter(|entry| entry.bone == own.bone).for_each(|entry| entry.add(&force, &point));
        }
    }
}
