//! Running the library and the command, as a user would.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use nalgebra::Vector3;
use sinew::{Model, Sequence, State};

pub type Vec3 = Vector3<f64>;

/// The design's worked example.
pub const ARM: &str = r#"[[bone]]
name = "upper_arm"
start = [0, 0.30, 0]
end = [0, 0, 0]

[[bone]]
name = "forearm"
parent = "upper_arm"
end = [0, -0.26, 0]
joint = { name = "elbow", type = "hinge", axis = [-1, 0, 0], range = [0, 145] }

[[muscle]]
name = "biceps"
origin = { bone = "upper_arm", along = 0.1, offset = [0, 0, 0.03] }
tendon = { bone = "forearm", along = 0.2, offset = [0, 0, 0.01] }
max_contraction = 0.2
key = "Q"
"#;

/// An opponent for the biceps of [`ARM`].
pub const TRICEPS: &str = r#"
[[muscle]]
name = "triceps"
origin = { bone = "upper_arm", along = 0.1, offset = [0, 0, -0.03] }
tendon = { bone = "forearm", along = 0.1, offset = [0, 0, -0.02] }
"#;

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// `text` with one piece replaced. The piece must be there.
#[track_caller]
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "`{from}` is not in the text");
    text.replacen(from, to, 1)
}

#[track_caller]
pub fn model(text: &str) -> Model {
    Model::from_toml(text).unwrap()
}

pub fn shipped(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of one of the small models written for these tests.
pub fn test_model(name: &str) -> String {
    std::fs::read_to_string(shipped("tests/models").join(name)).unwrap()
}

/// A state with these coordinates set outright.
#[track_caller]
pub fn set(model: &Model, values: &[(&str, f64)]) -> State {
    let mut state = model.state();
    values.iter().for_each(|&(name, value)| model.set_coordinate(&mut state, model.coordinate(name).unwrap(), value));
    state
}

#[track_caller]
pub fn length(model: &Model, muscle: &str, values: &[(&str, f64)]) -> f64 {
    model.pose(&mut set(model, values)).muscle(model.muscle(muscle).unwrap()).length
}

/// Every TOML file in a folder of the project.
pub fn shipped_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(shipped(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

/// The shipped sequences that dynamics does not play. Each is a loop.
pub fn shipped_loops() -> Vec<PathBuf> {
    shipped_in("sequences").into_iter().filter(|path| !path.ends_with("stumble.toml")).collect()
}

/// A shipped sequence, on the skeleton that it names.
pub fn shipped_sequence(sequence: &Path) -> (Model, Sequence) {
    let table: toml::Table = std::fs::read_to_string(sequence).unwrap().parse().unwrap();
    let model = Model::load(sequence.with_file_name(table["skeleton"].as_str().unwrap())).unwrap();
    let sequence = Sequence::load(sequence, &model).unwrap();
    (model, sequence)
}

#[track_caller]
pub fn contracted(model: &Model, contractions: &[(&str, f64)]) -> State {
    let mut state = model.state();
    for &(name, contraction) in contractions {
        model.contract(&mut state, name, contraction).unwrap();
    }
    state
}

/// A coordinate's value under these contractions.
#[track_caller]
pub fn coordinate(model: &Model, name: &str, contractions: &[(&str, f64)]) -> f64 {
    model.pose(&mut contracted(model, contractions)).coordinate(model.coordinate(name).unwrap())
}

/// A bone's far end under these contractions.
#[track_caller]
pub fn tip(model: &Model, bone: &str, contractions: &[(&str, f64)]) -> Vec3 {
    model.pose(&mut contracted(model, contractions)).bone(model.bone(bone).unwrap()).end.into()
}

/// What three.js and Khronos's validator make of a file at these times. See `tests/peers/play.js`.
pub fn three_js(file: &Path, clip: usize, times: &[f64]) -> serde_json::Value {
    let mut node = Command::new("node");
    node.arg(shipped("tests/peers/play.js"))
        .arg(file)
        .args(times.iter().map(f64::to_string))
        .env("CLIP", clip.to_string());
    Outcome::from(node.output().expect("Node is not installed")).json()
}

/// A CSV table's columns, each with its name.
pub fn columns(table: &str) -> Vec<(String, Vec<f64>)> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let names = reader.headers().unwrap().clone();
    let rows: Vec<Vec<f64>> = reader.deserialize().map(Result::unwrap).collect();
    names
        .iter()
        .enumerate()
        .map(|(index, name)| (name.to_owned(), rows.iter().map(|row| row[index]).collect()))
        .collect()
}

pub fn vector(value: &serde_json::Value) -> Vec3 {
    Vec3::from_fn(|axis, _| value[axis].as_f64().unwrap_or_else(|| panic!("{value} is no vector")))
}

pub fn mirrored(point: Vec3) -> Vec3 {
    Vec3::new(-point.x, point.y, point.z)
}

/// An empty folder to run the command in.
pub struct Sandbox(tempfile::TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Sandbox(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command, with no display.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sinew"));
        command.current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_STATE_HOME", self.path("state"));
        command
    }

    /// Runs `sinew` with arguments that are split at spaces.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.command().args(arguments.split_whitespace()).output().unwrap().into()
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn failed(self, status: i32, saying: &str) {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert!(self.stderr.contains(saying), "`{saying}` is not in:\n{}", self.stderr);
        assert_eq!(self.stdout, "");
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.succeeded().stdout).unwrap()
    }
}
