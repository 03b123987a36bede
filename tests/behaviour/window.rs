//! The real window, on an X server of its own, with real keys and a real pointer.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::harness::{ARM, Sandbox, edited};

const WIDTH: usize = 1280;
/// Not a measure of speed: only when to give up.
const PATIENCE: Duration = Duration::from_secs(90);

type Save<'a> = dyn Fn(&str) -> std::io::Result<()> + 'a;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    viewer: Running,
    _server: Running,
    display: String,
}

/// The pixels of the 3D view, as x, y and colour.
struct Screen(Vec<(usize, usize, [u8; 3])>);

impl Screen {
    /// The middle of the pixels that pass, if there are enough to be a thing.
    fn find(&self, passes: impl Fn([i32; 3]) -> bool) -> Option<(usize, usize)> {
        let found: Vec<_> = self.0.iter().filter(|(.., color)| passes(color.map(i32::from))).collect();
        let (xs, ys) = found.iter().fold((0, 0), |(xs, ys), (x, y, _)| (xs + x, ys + y));
        (found.len() > 60).then(|| (xs / found.len(), ys / found.len()))
    }

    fn relaxed_muscle(&self) -> Option<(usize, usize)> {
        self.find(|[red, green, blue]| {
            red > 130 && red < 230 && green * 10 > red * 5 && green * 10 < red * 7 && blue > 60
        })
    }

    fn has_contracted_muscle(&self) -> bool {
        self.find(|[red, green, _]| red > 130 && green < 45).is_some()
    }

    fn green(&self) -> Option<(usize, usize)> {
        self.find(|[red, green, blue]| green > 130 && red < 60 && blue < 60)
    }

    fn has_error(&self) -> bool {
        self.find(|color| color == [255, 128, 116]).is_some()
    }

    fn handles(&self) -> Option<(usize, usize)> {
        self.find(|color| color == [255, 196, 84])
    }
}

impl Desktop {
    fn open(sandbox: &Sandbox) -> Desktop {
        let arguments = ["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"];
        let mut server = Running(
            Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().expect("Xvfb is not installed"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let viewer = sandbox
            .command()
            .args(["view", "arm.toml"])
            .env("DISPLAY", &display)
            // As in a terminal that has outlived its Wayland session.
            .env("WAYLAND_DISPLAY", sandbox.path("wayland-0"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let desktop = Desktop { viewer: Running(viewer), _server: server, display };
        desktop.wait_for("the arm", Screen::relaxed_muscle);
        desktop.xdotool("search --name Sinew windowfocus --sync");
        desktop
    }

    fn output(&self, program: &str, arguments: &str) -> Vec<u8> {
        let output = Command::new(program).args(arguments.split(' ')).env("DISPLAY", &self.display).output().unwrap();
        assert!(output.status.success(), "{program} {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    fn xdotool(&self, arguments: &str) {
        self.output("xdotool", arguments);
    }

    /// Sends what a window manager does when the close button is pressed.
    fn press_close_button(&self) {
        use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};
        let window = String::from_utf8(self.output("xdotool", "search --name Sinew")).unwrap().trim().parse().unwrap();
        let (server, _) = x11rb::connect(Some(&self.display)).unwrap();
        let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let message = ClientMessageEvent::new(32, window, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        server.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    fn resident_megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.viewer.0.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }

    #[track_caller]
    fn wait_for<T>(&self, what: &str, look: impl Fn(&Screen) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let bytes = self.output("import", "-silent -window root -depth 8 rgb:-");
            let pixels =
                bytes.as_chunks().0.iter().enumerate().map(|(index, &color)| (index % WIDTH, index / WIDTH, color));
            if let Some(seen) =
                look(&Screen(pixels.filter(|&(x, y, _)| (255..1015).contains(&x) && (36..670).contains(&y)).collect()))
            {
                return seen;
            }
            assert!(start.elapsed() < PATIENCE, "never saw {what}");
        }
    }

    #[track_caller]
    fn wait_until(&self, what: &str, holds: impl Fn(&Screen) -> bool) {
        self.wait_for(what, |screen| holds(screen).then_some(()));
    }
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
    desktop.xdotool(&format!("mousemove {x} {y} sleep 0.5 click 1 key ctrl+e"));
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
    desktop.wait_until("the take saved", |_| {
        desktop.xdotool("sleep 0.5 key Return");
        sandbox.path("take_1.toml").exists()
    });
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
    desktop.wait_until("the poses saved", |_| {
        desktop.xdotool("sleep 0.5 key Return");
        sandbox.path("poses_1.toml").exists()
    });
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
    desktop.wait_until("the take saved", |_| {
        desktop.xdotool("sleep 0.5 key Return");
        sandbox.path("take_1.toml").exists()
    });

    for _ in 0..2 {
        desktop.xdotool("sleep 0.5 key ctrl+k sleep 0.5");
        desktop.press_close_button();
    }
    desktop.xdotool("sleep 0.5 key ctrl+shift+k");
    desktop.wait_until("the poses saved", |_| {
        desktop.xdotool("sleep 0.5 key Return");
        sandbox.path("poses_1.toml").exists()
    });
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
