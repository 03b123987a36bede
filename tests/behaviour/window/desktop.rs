//! The window on an X server of its own, and what is on its screen.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::harness::Sandbox;

const WIDTH: usize = 1280;
/// Not a measure of speed: only when to give up.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    pub viewer: Running,
    _server: Running,
    display: String,
}

/// The pixels of the 3D view, as x, y and colour.
pub struct Screen(pub Vec<(usize, usize, [u8; 3])>);

impl Screen {
    /// The middle of the pixels that pass, if there are enough to be a thing.
    pub fn find(&self, passes: impl Fn([i32; 3]) -> bool) -> Option<(usize, usize)> {
        let found: Vec<_> = self.0.iter().filter(|(.., color)| passes(color.map(i32::from))).collect();
        let (xs, ys) = found.iter().fold((0, 0), |(xs, ys), (x, y, _)| (xs + x, ys + y));
        (found.len() > 60).then(|| (xs / found.len(), ys / found.len()))
    }

    pub fn relaxed_muscle(&self) -> Option<(usize, usize)> {
        self.find(|[red, green, blue]| {
            red > 130 && red < 230 && green * 10 > red * 5 && green * 10 < red * 7 && blue > 60
        })
    }

    pub fn has_contracted_muscle(&self) -> bool {
        self.find(|[red, green, _]| red > 130 && green < 45).is_some()
    }

    pub fn green(&self) -> Option<(usize, usize)> {
        self.find(|[red, green, blue]| green > 130 && red < 60 && blue < 60)
    }

    pub fn has_error(&self) -> bool {
        self.find(|color| color == [255, 128, 116]).is_some()
    }

    pub fn handles(&self) -> Option<(usize, usize)> {
        self.find(|color| color == [255, 196, 84])
    }
}

impl Desktop {
    pub fn open(sandbox: &Sandbox) -> Desktop {
        Desktop::run(sandbox, "view arm.toml")
    }

    /// Its figure must have a muscle that is relaxed.
    pub fn run(sandbox: &Sandbox, command: &str) -> Desktop {
        let arguments = ["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"];
        let mut server = Running(
            Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().expect("Xvfb is not installed"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let viewer = sandbox
            .command()
            .args(command.split_whitespace())
            .env("DISPLAY", &display)
            // As in a terminal that has outlived its Wayland session.
            .env("WAYLAND_DISPLAY", sandbox.path("wayland-0"))
            .stdout(fs::File::create(sandbox.path("printed.txt")).unwrap())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let desktop = Desktop { viewer: Running(viewer), _server: server, display };
        desktop.wait_for("the figure", Screen::relaxed_muscle);
        // A shortcut that is sent while the window is still taking the focus can be lost.
        desktop.xdotool("search --name Sinew windowfocus --sync sleep 0.5");
        desktop
    }

    /// Each in turn, with time for the window to draw what it opens.
    pub fn click(&self, places: &[(usize, usize)]) {
        places.iter().for_each(|(x, y)| self.xdotool(&format!("mousemove {x} {y} sleep 0.4 click 1 sleep 0.6")));
    }

    pub fn drag(&self, (x, y): (usize, usize), (to_x, to_y): (usize, usize)) {
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.4 mousedown 1 sleep 0.4 mousemove {to_x} {to_y} sleep 0.6 mouseup 1 sleep 0.6"
        ));
    }

    /// Keys such as `ctrl+s`, with spaces between them.
    pub fn press(&self, keys: &str) {
        keys.split(' ').for_each(|key| self.xdotool(&format!("key {key} sleep 0.8")));
    }

    /// Into the field that has the focus, and then Enter.
    pub fn enter(&self, text: &str) {
        self.xdotool(&format!("type --delay 60 {text}"));
        self.xdotool("sleep 0.5 key Return sleep 0.8");
    }

    pub fn output(&self, program: &str, arguments: &str) -> Vec<u8> {
        let output = Command::new(program).args(arguments.split(' ')).env("DISPLAY", &self.display).output().unwrap();
        assert!(output.status.success(), "{program} {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn xdotool(&self, arguments: &str) {
        self.output("xdotool", arguments);
    }

    /// Sends what a window manager does when the close button is pressed.
    pub fn press_close_button(&self) {
        use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};
        let window = String::from_utf8(self.output("xdotool", "search --name Sinew")).unwrap().trim().parse().unwrap();
        let (server, _) = x11rb::connect(Some(&self.display)).unwrap();
        let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let message = ClientMessageEvent::new(32, window, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        server.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    pub fn resident_megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.viewer.0.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }

    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, look: impl Fn(&Screen) -> Option<T>) -> T {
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
    pub fn wait_until(&self, what: &str, holds: impl Fn(&Screen) -> bool) {
        self.wait_for(what, |screen| holds(screen).then_some(()));
    }
}
