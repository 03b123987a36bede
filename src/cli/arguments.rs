//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::dynamics::Physics;
use super::loading::{Coloring, Loading};
use super::posing::{PoseChanges, Posing};
use super::staging::Staging;
use super::values::{above_zero, name, number, output_path, picture_size};
use super::what_if::Changes;
use crate::export::FORMATS;
use crate::{CharacterMuscles, ClipOptions, Show};

/// Animate skeletons by contracting muscles.
///
/// With no command, opens the studio on the built-in demo.
#[derive(Debug, Parser)]
#[command(
    name = "sinew",
    version,
    after_help = "Examples:
  sinew                                  watch the demo
  sinew new arm                          write arm.toml and arm_motion.toml
  sinew view arm_motion.toml             watch them, and every edit that you save
  sinew pose arm.toml --contract biceps=0.5

Exit status: 0 on success, 1 for bad input, 2 for bad usage."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Open the studio, which shows every saved edit at once
    #[command(after_help = "Examples:
  sinew view skeletons/arm.toml
  sinew view sequences/walk.toml sequences/wave.toml
  sinew view sequences/squat.toml --color effort
  sinew view sequences/walk.toml --dynamics tracking
  sinew view hero.glb dance.bvh

Hold a muscle's key to contract it. F1 lists the other keys.")]
    View(Viewing),

    /// Write a commented starter skeleton and sequence; never overwrites
    #[command(after_help = "Examples:
  sinew new arm                   writes arm.toml and arm_motion.toml
  sinew new hero --from humanoid")]
    New {
        /// The skeleton's file name, with or without a folder and `.toml`
        name: PathBuf,
        /// Start from a shipped rig and one of its motions
        #[arg(long, value_name = "RIG", value_parser = super::new::RIGS.map(|rig| rig.name))]
        from: Option<String>,
    },

    /// Report errors, warnings, and what each muscle moves and how far
    #[command(after_help = "Examples:
  sinew check skeletons/arm.toml
  sinew check skeletons/*.toml sequences/*.toml")]
    Check {
        /// Skeletons and sequences, in any order
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        clips: Clips,
    },

    /// Print one pose, as a table or as JSON
    #[command(after_help = "Examples:
  sinew pose skeletons/arm.toml --contract biceps=0.5 --contract triceps=0.1
  sinew pose sequences/arm_curl.toml --time 1.2 --json
  sinew pose skeletons/humanoid.toml --pose knee_l=60 --reach hand_l=0.3,1.5,0.3
  sinew pose skeletons/arm.toml --dynamics driven --contract biceps=0.2 --time 1")]
    Pose {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        posing: Posing,
        /// Print JSON at full precision
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        physics: Physics,
    },

    /// Find the joints' moments, the ground's forces, and how hard each muscle works
    #[command(after_help = "Examples:
  sinew loads skeletons/humanoid.toml --coordinate elbow_l=90 --hold hand_l=5
  sinew loads sequences/squat.toml --time 1.5
  sinew loads subject.osim walk.mot --forces plates.xml --filter 6 -o loads.csv
  sinew loads sequences/walk.toml --only calf_l -o calf.svg

The effort is an estimate, with rigid tendons and no co-contraction. It is not for clinical decisions.")]
    Loads(Loads),

    /// Tabulate or plot the muscles' lengths and moment arms over a coordinate's range
    #[command(after_help = "Examples:
  sinew sweep skeletons/arm.toml --over elbow -o elbow.csv
  sinew sweep skeletons/humanoid.toml --over knee_l --only hamstrings_l -o knee.svg
  sinew sweep skeletons/humanoid.toml --over ankle_l.x --coordinate knee_l=90 -o ankle.png")]
    Sweep(super::sweep::Arguments),

    /// Weaken, cut or reattach muscles, and compare the pose, the moment arms and the effort
    #[command(after_help = "Examples:
  sinew what-if skeletons/humanoid.toml --contract biceps_l=1 --reattach biceps_l=forearm_l@0.5
  sinew what-if skeletons/humanoid.toml --coordinate elbow_l=90 --hold hand_l=5 --cut brachialis_l
  sinew what-if sequences/walk.toml --weaken soleus_l=0.3 -o soleus.svg

`view`, `render` and `sweep` take the same three flags.")]
    WhatIf(super::what_if::Arguments),

    /// Draw a picture or a video, with no window
    #[command(after_help = "Examples:
  sinew render skeletons/arm.toml --contract biceps=1 -o arm.png
  sinew render sequences/walk.toml --view side --size 480x640 -o walk.gif
  sinew render sequences/squat.toml --time 1.5 --color effort -o squat.png
  sinew render skeletons/humanoid.toml --only hamstrings_l --labels --frame --view back --background white -o slide.png
  sinew render sequences/walk.toml --duration 5 -o walk.mp4
  sinew render sequences/walk.toml -o walk_####.png")]
    Render(Box<Render>),

    /// Bake the motion into a file for other tools
    #[command(after_help = "Examples:
  sinew export sequences/walk.toml sequences/wave.toml -o figure.glb
  sinew export sequences/walk.toml --scale 100 -o walk.bvh
  sinew export sequences/arm_curl.toml --fps 60 -o curl.csv")]
    Export(Export),

    /// Convert an OpenSim model, a MuJoCo model or a rigged character to a skeleton file
    #[command(after_help = "Examples:
  sinew import gait2392.osim -o legs.toml --geometry ~/OpenSim/Geometry
  sinew import myohand.xml -o hand.toml
  sinew import fox.glb -o fox.toml --scale 0.01

The other commands also take such a file directly.")]
    Import(Import),

    /// Find the contractions that play a recorded motion
    #[command(after_help = "Examples:
  sinew fit legs.toml walk.mot -o walk.toml
  sinew fit skeletons/humanoid.toml dance.bvh -o dance.toml

They pose a kinematic model, and are no estimate of a real person's muscle activity: for that, use `sinew loads`.")]
    Fit(Fit),

    /// Time loading and posing this rig on this machine
    #[command(after_help = "Example:
  sinew bench skeletons/humanoid.toml --json

With a sequence or a motion, bones_us, geometry_us and loads_us are timed on its poses instead of random ones.")]
    Bench {
        /// A skeleton or a model, and perhaps a sequence or a motion
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// Print a JSON Schema, for completion and checks in an editor
    #[command(after_help = "Example:\n  sinew schema skeleton > skeleton.json")]
    Schema {
        /// The kind of file
        kind: Kind,
    },

    /// Print a script that completes this command's words in a shell
    #[command(after_help = "Example:\n  source <(sinew completions bash)")]
    Completions {
        /// Your shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Kind {
    Skeleton,
    Sequence,
}

#[derive(Debug, Args)]
pub(super) struct Viewing {
    #[command(flatten)]
    pub input: Input,
    /// Start still; Space plays
    #[arg(long)]
    pub paused: bool,
    #[command(flatten)]
    pub staging: Staging,
    #[command(flatten)]
    pub coloring: Coloring,
    #[command(flatten)]
    pub physics: Physics,
    #[command(flatten)]
    pub changes: Changes,
}

#[derive(Debug, Args)]
pub(super) struct Fit {
    /// A skeleton file, an OpenSim or a MuJoCo model, or a character
    pub skeleton: PathBuf,
    /// A clip (.bvh, .glb, .gltf), or joint angles in degrees and metres (.mot, .sto, .csv) [default: a character's own]
    pub motion: Option<PathBuf>,
    #[command(flatten)]
    pub clips: Clips,
    /// The sequence file to write
    #[arg(short, long, value_name = "SEQUENCE.toml", value_parser = |text: &str| output_path(text, &["toml"]))]
    pub output: PathBuf,
}

#[derive(Debug, Args)]
pub(super) struct Loads {
    /// A skeleton or a model, and perhaps a sequence or a recorded motion
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub clips: Clips,
    /// Only this instant, in seconds; a recording keeps its own clock [default: the whole motion]
    #[arg(long, value_name = "T", value_parser = number, allow_negative_numbers = true)]
    pub time: Option<f64>,
    #[command(flatten)]
    pub changes: PoseChanges,
    /// Print one instant as JSON: that of --time, or the first
    #[arg(long)]
    pub json: bool,
    /// Write every frame to a .csv or a .sto file, or plot them in a .svg or a .png
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| output_path(text, &["csv", "sto", "svg", "png"]))]
    pub output: Option<PathBuf>,
    /// The muscles or groups to plot [default: the eight that work hardest]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = name)]
    pub only: Vec<String>,
    /// Frames a second of a sequence; a recording has its own
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = above_zero)]
    pub fps: f64,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Debug, Args)]
pub(super) struct Import {
    /// An OpenSim model (.osim), a MuJoCo model (.xml) or a character (.glb, .gltf, .bvh)
    pub model: PathBuf,
    /// The skeleton file to write
    #[arg(short, long, value_name = "SKELETON.toml", value_parser = |text: &str| output_path(text, &["toml"]))]
    pub output: PathBuf,
    /// The folder of its meshes, if that is not beside it
    #[arg(long, value_name = "DIR")]
    pub geometry: Option<PathBuf>,
    /// A character's muscles [default: human for a human, and otherwise generic]
    #[arg(long, value_enum, value_name = "KIND", ignore_case = true)]
    pub muscles: Option<CharacterMuscles>,
    /// The metres in one unit of a character's file, such as 0.01 for centimetres
    #[arg(long, value_name = "N", value_parser = above_zero)]
    pub scale: Option<f64>,
}

#[derive(Debug, Args)]
pub(super) struct Export {
    #[command(flatten)]
    pub input: Input,
    /// The file to write: .glb, .gltf, .bvh, .csv or .mot
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| output_path(text, &FORMATS.map(|(extension, _)| extension)))]
    pub output: PathBuf,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = above_zero)]
    pub fps: f64,
    /// A BVH file's units in a metre, such as 100 for centimetres [default: 1]
    #[arg(long, value_name = "N", value_parser = above_zero)]
    pub scale: Option<f64>,
    #[command(flatten)]
    pub changes: PoseChanges,
    /// Leave the muscles, ropes, props and soft bodies out of a glTF file
    #[arg(long)]
    pub bones_only: bool,
    /// What to show [default: skin if the skeleton has a [skin], and otherwise muscles]
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    pub show: Option<Show>,
    /// Seconds of dynamics to simulate [default: the sequence's, or 3 with none]
    #[arg(long, value_name = "SECONDS", value_parser = above_zero)]
    pub duration: Option<f64>,
    #[command(flatten)]
    pub coloring: Coloring,
    #[command(flatten)]
    pub physics: Physics,
}

#[derive(Debug, Args)]
pub(super) struct Input {
    /// A skeleton, a model or a character, and any sequences, motions or clips; a sequence that names its skeleton can stand alone
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Take out the root's travel, so that a walk stays on the spot
    #[arg(long)]
    pub in_place: bool,
    #[command(flatten)]
    pub clips: Clips,
}

#[derive(Debug, Args)]
pub(super) struct Clips {
    /// Play only the clip of this name, from a glTF file
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Say which bone each joint of a clip plays, with lines such as LeftUpLeg = "thigh_l"
    #[arg(long, value_name = "FILE.toml")]
    map: Option<PathBuf>,
}

impl Clips {
    pub fn options(&self) -> ClipOptions {
        ClipOptions { clip: self.clip.clone(), map: self.map.clone() }
    }
}

#[derive(Debug, Args)]
pub(super) struct Render {
    #[command(flatten)]
    pub input: Input,
    /// The file to write: .png for one pose; .gif, .mp4, .webm or a name such as walk_####.png for the whole sequence
    #[arg(short, long, value_name = "OUT", value_parser = |text: &str| output_path(text, &["png", "gif", "mp4", "webm"]))]
    pub output: PathBuf,
    #[command(flatten)]
    pub posing: Posing,
    /// In pixels [default: 1280x720, or 640x480 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = picture_size)]
    pub size: Option<[u32; 2]>,
    /// Frames a second [default: 30, or 25 in a GIF, which allows up to 50]
    #[arg(long, value_name = "N", value_parser = above_zero)]
    pub fps: Option<f64>,
    /// Seconds of motion [default: the sequence's, or 3 of dynamics with none]
    #[arg(long, value_name = "SECONDS", value_parser = above_zero)]
    pub duration: Option<f64>,
    /// Mark each joint and its axes, and show the wrap surfaces
    #[arg(long)]
    pub joints: bool,
    /// Where the camera stands
    #[arg(long, value_enum, default_value_t = View::Free)]
    pub view: View,
    /// Fill the picture with these muscles, groups or bones [default: those of --only]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', num_args = 0..=1, value_parser = name)]
    pub frame: Option<Vec<String>>,
    /// Also write the camera to a file, for --camera
    #[arg(long, value_name = "FILE.toml", value_parser = |text: &str| output_path(text, &["toml"]))]
    pub save_camera: Option<PathBuf>,
    #[command(flatten)]
    pub staging: Staging,
    #[command(flatten)]
    pub coloring: Coloring,
    #[command(flatten)]
    pub physics: Physics,
    #[command(flatten)]
    pub changes: Changes,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum View {
    /// Three quarters from the front, as the studio opens
    Free,
    Front,
    Back,
    /// From the character's left
    #[value(alias = "left")]
    Side,
    /// From the character's right
    Right,
    Top,
}
