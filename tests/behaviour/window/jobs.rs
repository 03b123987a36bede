//! A teacher's and an animator's jobs, each from its start to the file that it ends in.

use super::desktop::{Desktop, Screen};
use crate::harness::{ARM, Sandbox, TRICEPS, assert_near, columns, edited};
use crate::pictures::count_frames;

type Place = (usize, usize);

// Where things are, in a window of 1280 × 720.
const FILE_MENU: Place = (83, 16);
const OPEN_RECENT: Place = (110, 84);
const SECOND_RECENT: Place = (256, 106);
const SAVE_VIDEO: Place = (110, 156);
const VIEW_MENU: Place = (130, 16);
const FRAME_SELECTION: Place = (180, 103);
const WHITE: Place = (182, 214);
const LABELS: Place = (588, 16);
const FIRST_ROW: Place = (80, 121);
const FIRST_EYE: Place = (152, 121);
const SAVE_PLOT: Place = (1250, 506);
const REATTACH: Place = (1224, 95);
const PRINT_FLAGS: Place = (170, 100);
const BONE_TOOL: Place = (338, 49);
const MUSCLE_TOOL: Place = (398, 49);
const VIA_TOOL: Place = (468, 49);
const WRAP_TOOL: Place = (532, 49);
const MIRROR: Place = (606, 49);
const LOOP: Place = (745, 528);
const LINEAR: Place = (536, 553);

const CURL: &str =
    "# Mine.\nskeleton = 'arm.toml'\nduration = 1\n\n[[track]]\nmuscle = 'biceps'\nkeys = [[0, 0], [0.5, 1]]  # up\n";

fn wait_for_file(desktop: &Desktop, sandbox: &Sandbox, name: &str) {
    desktop.wait_until(name, |_| sandbox.path(name).exists());
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_slide_is_saved_with_one_muscle_and_its_label_on_white() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(sandbox.write("arm.toml", format!("{ARM}{TRICEPS}color = '#00ff00'")));
    desktop.wait_for("the triceps", Screen::green);
    desktop.click(&[FIRST_EYE, LABELS, VIEW_MENU, FRAME_SELECTION, VIEW_MENU, WHITE]);
    desktop.press("ctrl+s");
    wait_for_file(&desktop, &sandbox, "sinew_1.png");
    let slide = image::open(sandbox.path("sinew_1.png")).unwrap().into_rgb8();
    let count = |passes: fn([u8; 3]) -> bool| slide.pixels().filter(|pixel| passes(pixel.0)).count();
    assert_eq!((slide.get_pixel(0, 0).0, count(|[red, green, _]| green > 130 && red < 60)), ([255; 3], 0));
    assert!(count(|[red, green, _]| red > 150 && green < 130) > 20_000 && count(|color| color == [26, 28, 36]) > 500);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn the_plot_that_is_shown_is_saved_as_the_command_writes_it() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(sandbox.write("arm.toml", ARM));
    desktop.press("ctrl+p");
    desktop.wait_for("the curves", |screen| screen.find(|[red, green, blue]| red < 70 && green > 125 && blue > 175));
    desktop.click(&[SAVE_PLOT]);
    desktop.enter("shown");
    wait_for_file(&desktop, &sandbox, "shown.svg");
    sandbox.run("sweep arm.toml --over elbow -o written.svg").succeeded();
    assert!(sandbox.read("shown.svg") == sandbox.read("written.svg"));
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick, ffmpeg and a graphics driver"]
fn a_video_is_saved_while_the_keys_still_work() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::run(sandbox.write("arm.toml", ARM).write("curl.toml", CURL), "view curl.toml --paused");
    desktop.click(&[FILE_MENU, SAVE_VIDEO]);
    desktop.enter("bend");
    desktop.xdotool("keydown q");
    desktop.wait_until("the biceps contract", Screen::has_contracted_muscle);
    wait_for_file(&desktop, &sandbox, "bend.mp4");
    assert_eq!(count_frames(&sandbox.path("bend.mp4")), "1280,720,30");
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_tendon_is_moved_down_the_forearm_beside_the_old_arm() {
    let sandbox = Sandbox::new();
    let marked = edited(ARM, "range = [0, 145] }", "range = [0, 145] }\ncolor = '#00ff00'");
    let desktop = Desktop::run(sandbox.write("arm.toml", &marked), "view arm.toml --camera 90,0");
    desktop.click(&[FIRST_ROW, REATTACH]);
    let forearms = |screen: &Screen| {
        let half =
            |is_left: bool| Screen(screen.0.iter().copied().filter(|&(x, ..)| (x < 635) == is_left).collect()).green();
        half(true).zip(half(false)).filter(|(left, right)| right.0 - left.0 > 200)
    };
    let (_, middle) = desktop.wait_for("two forearms", forearms);
    desktop.click(&[(middle.0 - 25, middle.1), PRINT_FLAGS]);
    desktop.press("Escape");
    desktop.xdotool("keydown q");
    // The same shortening on a longer lever bends it less.
    desktop
        .wait_until("the old arm bend further", |screen| forearms(screen).is_some_and(|(old, new)| old.1 + 40 < new.1));

    let flags = sandbox.read("printed.txt").replace('\'', "");
    let swept = columns(&sandbox.run(&format!("sweep arm.toml --over elbow {flags}")).succeeded().stdout);
    assert!(swept[2].1[45] > 1.5 * swept[4].1[45] && sandbox.read("arm.toml") == marked, "{flags}");
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_key_is_moved_copied_eased_and_deleted_in_its_file() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::run(sandbox.write("arm.toml", ARM).write("curl.toml", CURL), "view curl.toml --paused");
    desktop.press("ctrl+e");
    let key = desktop.wait_for("the last key", |screen| {
        screen
            .0
            .iter()
            .filter(|pixel| pixel.2 == [214, 76, 70])
            .max_by_key(|pixel| pixel.0)
            .map(|&(x, y, _)| (x - 4, y))
    });
    // The ruler has about 520 pixels to a second.
    desktop.drag(key, (key.0 - 104, key.1));
    desktop.click(&[LINEAR]);
    desktop.press("ctrl+c");
    desktop.click(&[(key.0 + 104, key.1 - 21)]);
    desktop.press("ctrl+v");
    desktop.click(&[LOOP]);
    let expected = edited(CURL, "[0.5, 1]]  # up", "[0.3, 1], [0.7, 1]]  # up\nease = \"linear\"");
    desktop.wait_until("the edits", |_| sandbox.read("curl.toml") == edited(&expected, "= 1\n", "= 1\nloop = true\n"));
    desktop.click(&[(key.0 - 104, key.1)]);
    desktop.press("Delete");
    desktop.wait_until("the deletion", |_| sandbox.read("curl.toml").contains("[[0, 0], [0.7, 1]]"));
    desktop.press("ctrl+z ctrl+z ctrl+z ctrl+z ctrl+z");
    desktop.wait_until("all undone", |_| sandbox.read("curl.toml") == CURL);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_rig_is_built_and_mirrored_outlives_a_crash_and_is_saved_and_found_again() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(sandbox.write("arm.toml", format!("{ARM}{TRICEPS}color = '#00ff00'")));
    desktop.press("ctrl+n");
    desktop.wait_for("the trunk's handles", Screen::handles);
    let (shoulder, elbow, wrist) = ((740, 200), (740, 360), (740, 520));
    desktop.click(&[BONE_TOOL, shoulder, elbow, wrist]);
    desktop.press("Escape");
    let is_limit = |pixel: &&(usize, usize, [u8; 3])| pixel.2 == [96, 150, 255];
    let least = desktop.wait_for("the range", |screen| {
        screen.0.iter().filter(is_limit).min_by_key(|pixel| pixel.0).map(|&(x, y, _)| (x + 5, y))
    });
    desktop.drag(least, (730, 460));
    desktop.click(&[
        MUSCLE_TOOL,
        (760, 230),
        (756, 410),
        VIA_TOOL,
        (766, 290),
        WRAP_TOOL,
        (760, 360),
        (690, 197),
        MIRROR,
    ]);
    let copy = "state/sinew/unsaved/unsaved_1.toml";
    desktop.wait_until("a copy of it", |_| sandbox.path(copy).exists() && sandbox.read(copy).contains("mirror"));
    drop(desktop);

    let desktop = Desktop::run(&sandbox, "view arm.toml --camera 90,0");
    desktop.press("Return");
    desktop.wait_until("the rig again", |screen| screen.green().is_none());
    desktop.press("ctrl+shift+s");
    desktop.enter("mine");
    wait_for_file(&desktop, &sandbox, "mine.toml");
    let posed = sandbox.run("pose mine.toml --contract muscle_1_r=1 --coordinate bone_3_l=-90 --json").json();
    assert_near(posed["coordinates"]["bone_3_r"].as_f64().unwrap(), 90.0, 1.0);
    assert_near(posed["coordinates"]["bone_3_l"].as_f64().unwrap(), -6.0, 5.0);
    assert!(sandbox.read("mine.toml").contains("] }, { wrap = \"wrap_1_l\" }]"), "{}", sandbox.read("mine.toml"));

    desktop.wait_until("the copy gone", |_| !sandbox.path(copy).exists());
    desktop.click(&[FILE_MENU, OPEN_RECENT, SECOND_RECENT]);
    desktop.wait_for("the first arm", Screen::green);
}
