//! The real window, with real keys and a real pointer.

mod desktop;
mod jobs;

use std::fs;
use std::time::{Duration, Instant};

use crate::harness::{ARM, Sandbox, edited};
use desktop::{Desktop, PATIENCE, Screen};

type Save<'a> = dyn Fn(&str) -> std::io::Result<()> + 'a;

/// Presses Enter in the dialog for a take, until the file that it offers is there.
#[track_caller]
fn save_by_enter(desktop: &Desktop, sandbox: &Sandbox, name: &str) {
    desktop.wait_until(name, |_| {
        desktop.xdotool("sleep 0.5 key Return");
        sandbox.path(name).exists()
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_key_contracts_a_muscle_and_every_kind_of_save_shows() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(sandbox.write("arm.toml", ARM));
    desktop.xdotool("keydown q");
    desktop.wait_until("the biceps contract", Screen::has_contracted_muscle);

    let (file, other) = (sandbox.path("arm.toml"), sandbox.path("arm.toml.tmp"));
    let saves: [&Save<'_>; 3] = [
        &|text| fs::write(&file, text),
        &|text| fs::write(&other, text).and_then(|()| fs::rename(&other, &file)),
        &|text| fs::rename(&file, &other).and_then(|()| fs::write(&file, text)),
    ];
    for save in saves {
        save(&format!("{ARM}color = '#00ff00'")).unwrap();
        desktop.wait_for("the edit", Screen::green);
        save(&edited(ARM, "hinge", "hing")).unwrap();
        desktop.wait_until("the error over the last good rig", |screen| screen.has_error() && screen.green().is_some());
        save(ARM).unwrap();
        desktop.wait_until("the mended rig with its key still held", |screen| {
            !screen.has_error() && screen.has_contracted_muscle()
        });
    }

    // The window loses the focus, and never hears the key come up.
    desktop.xdotool("windowfocus 0");
    desktop
        .wait_until("the biceps relax", |screen| !screen.has_contracted_muscle() && screen.relaxed_muscle().is_some());
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn the_pointer_selects_a_muscle_and_drags_its_point_into_the_file() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(sandbox.write("arm.toml", ARM));
    let (x, y) = desktop.wait_for("the biceps", Screen::relaxed_muscle);
    // Edit mode shifts the view, so the click must land first.
    desktop.click(&[(x, y)]);
    desktop.xdotool("sleep 1 key ctrl+e");
    let topmost = |screen: &Screen| {
        screen.handles().and(screen.0.iter().find(|pixel| pixel.2 == [255, 196, 84]).map(|&(x, y, _)| (x, y + 4)))
    };
    let (x, y) = desktop.wait_for("the origin's handle", topmost);

    desktop.xdotool(&format!("mousemove {x} {y} sleep 0.5 mousedown 1 sleep 0.5 mousemove {} {y}", x - 60));
    desktop.wait_until("the handle follow", |screen| topmost(screen).is_some_and(|(now, _)| now < x - 40));
    assert_eq!(sandbox.read("arm.toml"), ARM);
    desktop.xdotool("mouseup 1");
    desktop.wait_until("the file change", |_| sandbox.read("arm.toml") != ARM);
    let saved = sandbox.read("arm.toml");
    let changed: Vec<&str> =
        saved.lines().zip(ARM.lines()).filter(|(new, old)| new != old).map(|(new, _)| new).collect();
    assert!(matches!(changed[..], [line] if line.starts_with("origin")), "{saved}");
    desktop.xdotool("key ctrl+z");
    desktop.wait_until("the undo", |_| sandbox.read("arm.toml") == ARM);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn the_pointer_drags_a_prop_while_paused_and_a_take_is_saved_by_enter() {
    let sandbox = Sandbox::new();
    let prop =
        "[[prop]]\nname = 'p'\nat = [0, 0, 0.15]\nsize = 0.08\ncolor = '#00ff00'\n[physics]\ngravity = [0, 0, 0]\n";
    let desktop = Desktop::open(sandbox.write("arm.toml", format!("{ARM}{prop}")));
    let (x, y) = desktop.wait_for("the prop", Screen::green);
    desktop.xdotool(&format!("key space mousemove {x} {y} sleep 0.5 mousedown 1 sleep 0.5 mousemove {x} {}", y - 120));
    desktop.wait_until("the prop follow", |screen| screen.green().is_some_and(|(_, now)| now.abs_diff(y - 120) < 25));

    desktop.xdotool("mouseup 1 key ctrl+r keydown q");
    desktop.wait_until("the biceps contract", Screen::has_contracted_muscle);
    desktop.xdotool("keyup q key ctrl+r");
    save_by_enter(&desktop, &sandbox, "take_1.toml");
    assert!(sandbox.read("take_1.toml").contains("muscle = \"biceps\""));
    sandbox.run("check take_1.toml").succeeded();
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn the_pointer_pulls_a_hand_and_the_pose_is_stored_and_saved() {
    let sandbox = Sandbox::new();
    let hand =
        "[[bone]]\nname = 'hand'\nparent = 'forearm'\nend = [0, -0.3, 0]\nshape = 'ellipsoid'\ncolor = '#00ff00'\n";
    let desktop = Desktop::open(sandbox.write("arm.toml", format!("{ARM}{hand}")));
    let (x, y) = desktop.wait_for("the hand", Screen::green);
    desktop.xdotool(&format!("mousemove {x} {y} sleep 0.5 mousedown 1 sleep 0.5 mousemove {} {}", x - 300, y - 330));
    desktop.wait_until("the hand rise by its muscle", |screen| {
        screen.green().is_some_and(|(_, now)| now < y - 100) && screen.has_contracted_muscle()
    });
    desktop.xdotool("mouseup 1 sleep 0.5 key ctrl+k sleep 0.5 key ctrl+shift+k");
    save_by_enter(&desktop, &sandbox, "poses_1.toml");
    assert!(sandbox.run("pose poses_1.toml --json").json()["coordinates"]["elbow"].as_f64().unwrap() > 45.0);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_thousand_quick_saves_end_on_the_last_one_and_memory_stays_flat() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(sandbox.write("arm.toml", ARM));
    let flurry = |count: usize| {
        for save in 0..count {
            let text = edited(ARM, "-0.26", &format!("-0.2{save}"));
            sandbox.write("arm.toml", if save % 2 == 0 { &text[..] } else { &text[..text.len() - 3] });
            // Uneven pauses, so that reloads meet good and broken files alike.
            std::thread::sleep(Duration::from_millis(save as u64 % 7 * 6));
        }
        sandbox.write("arm.toml", format!("{ARM}color = '#00ff00'"));
        desktop.wait_until("the last save", |screen| screen.green().is_some() && !screen.has_error());
        desktop.resident_megabytes()
    };
    let (warm, after) = (flurry(200), flurry(1000));
    println!("{warm:.1} MB, and then {after:.1} MB");
    assert!(after < warm + 10.0);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn the_close_button_keeps_a_take_and_warns_again_of_each_new_pose() {
    let sandbox = Sandbox::new();
    let mut desktop = Desktop::open(sandbox.write("arm.toml", ARM));
    // A shortcut that is sent while the window is still taking the focus can be lost, so a plain key goes first.
    desktop.xdotool("keydown q");
    desktop.wait_until("the biceps contract", Screen::has_contracted_muscle);
    desktop.xdotool("keyup q key ctrl+r sleep 0.5");
    desktop.press_close_button();
    save_by_enter(&desktop, &sandbox, "take_1.toml");

    for _ in 0..2 {
        desktop.xdotool("sleep 0.5 key ctrl+k sleep 0.5");
        desktop.press_close_button();
    }
    desktop.xdotool("sleep 0.5 key ctrl+shift+k");
    save_by_enter(&desktop, &sandbox, "poses_1.toml");
    desktop.press_close_button();
    let deadline = Instant::now() + PATIENCE;
    while desktop.viewer.0.try_wait().unwrap().is_none() {
        assert!(Instant::now() < deadline, "with nothing unsaved, it stayed open");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_window_too_wide_to_draw_says_so_and_carries_on_when_it_is_made_smaller() {
    let sandbox = Sandbox::new();
    let desktop = Desktop::open(sandbox.write("arm.toml", ARM));
    desktop.xdotool("search --name Sinew windowsize 17000 720");
    desktop.xdotool("search --sync --name smaller");
    desktop.xdotool("search --name Sinew windowsize 1280 720");
    desktop.xdotool("keydown q");
    desktop.wait_until("a contraction", Screen::has_contracted_muscle);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_weight_that_is_hung_on_a_bone_makes_the_muscle_strain_once_the_arm_bends() {
    let sandbox = Sandbox::new();
    let marked = edited(ARM, "range = [0, 145] }", "range = [0, 145] }\ncolor = '#00ff00'");
    let desktop = Desktop::open(sandbox.write("arm.toml", format!("{marked}max_force = 20")));
    // The legend, in the upper right, has every colour.
    let has = |screen: &Screen, passes: fn([i32; 3]) -> bool| {
        Screen(screen.0.iter().copied().filter(|&(x, y, _)| x < 780 || y > 200).collect()).find(passes).is_some()
    };
    let (x, y) = desktop.wait_for("the forearm", Screen::green);
    desktop.xdotool(&format!("mousemove {x} {y} sleep 0.5 click 1 sleep 1 mousemove 1090 95 sleep 0.5 click 1"));
    desktop.wait_until("the weight's arrow", |screen| {
        has(screen, |[red, green, blue]| red < 100 && green > 150 && blue > 200)
    });
    desktop.xdotool("keydown q");
    desktop.wait_until("the biceps strain", |screen| {
        has(screen, |[red, green, blue]| red > 200 && green > 190 && blue < 90)
    });
    desktop.xdotool("key ctrl+l");
    desktop.wait_until("the contraction again", Screen::has_contracted_muscle);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a graphics driver"]
fn a_body_with_weight_falls_when_it_goes_limp() {
    let sandbox = Sandbox::new();
    let flag = "[[bone]]\nname = 'flag'\nstart = [0.1, 0.3, 0]\nend = [0.3, 0.3, 0]\ncolor = '#00ff00'\n\
                joint = { type = 'hinge', axis = [0, 0, 1], range = [-90, 90] }";
    let desktop = Desktop::open(sandbox.write("arm.toml", format!("{ARM}{flag}")));
    let (_, level) = desktop.wait_for("the flag", Screen::green);
    desktop.xdotool("key ctrl+d");
    desktop.wait_until("the colours of effort", |screen| screen.relaxed_muscle().is_none());
    desktop.xdotool("key ctrl+d");
    desktop.wait_until("the flag hang down", |screen| screen.green().is_some_and(|(_, y)| y > level + 50));
}
