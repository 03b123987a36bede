//! `sinew render`.

use crate::harness::{ARM, Outcome, Sandbox, TRICEPS, assert_near};

#[test]
#[ignore = "needs a graphics driver"]
fn a_picture_has_its_size_and_a_contracted_muscle_is_a_deeper_red() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", ARM);
    let [relaxed, contracted] = [0, 1].map(|level| {
        sandbox.run(&format!("render arm.toml --contract biceps={level} --size 301x200 -o arm.png")).succeeded();
        let picture = image::open(sandbox.path("arm.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (301, 200));
        let flesh = picture
            .pixels()
            .map(|pixel| pixel.0.map(f64::from))
            .filter(|[red, green, _]| *red > 1.4 * green && *red > 90.0);
        let greens: Vec<f64> = flesh.map(|[red, green, _]| green / red).collect();
        assert!(greens.len() > 300);
        greens.iter().sum::<f64>() / greens.len() as f64
    });
    assert!(contracted < 0.6 * relaxed);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_heavy_weight_turns_a_muscle_from_blue_to_yellow_and_effort_has_a_legend() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", format!("{ARM}max_force = 1e5"));
    // Blue and yellow pixels, outside the legend and then inside it.
    let count = |flags: &str| {
        sandbox
            .run(&format!("render arm.toml --coordinate elbow=80 --view side --size 640x480 {flags} -o arm.png"))
            .succeeded();
        let picture = image::open(sandbox.path("arm.png")).unwrap().into_rgb8();
        let mut counts = [[0; 2]; 2];
        for (x, y, pixel) in picture.enumerate_pixels() {
            let ([red, green, blue], place) = (pixel.0.map(i32::from), usize::from(x > 450 && y < 120));
            counts[place][0] += i32::from(blue > 100 && blue > green + 35 && green >= red);
            counts[place][1] += i32::from(green > 150 && red >= green && green > blue + 80);
        }
        counts
    };
    let [plain, resting, straining] = ["", "--color effort", "--hold forearm=1e5"].map(count);
    assert!(plain[0][1] == 0 && plain[1][1] == 0 && resting[1][1] > 50, "{plain:?} {resting:?}");
    assert!(resting[0][0] > 500 && resting[0][1] == 0 && straining[0][1] > 500, "{resting:?} {straining:?}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_gif_loops_and_lasts_as_long_as_its_sequence() {
    let sandbox = Sandbox::new();
    sandbox
        .write("arm.toml", ARM)
        .write("curl.toml", "loop = true\ntrack = [{ muscle = 'biceps', keys = [[0, 0], [0.5, 1], [1, 0]] }]");
    sandbox.run("render arm.toml curl.toml --view side --fps 7 --size 90x80 -o curl.gif").succeeded();
    let mut decoder =
        gif::DecodeOptions::new().read_info(std::fs::File::open(sandbox.path("curl.gif")).unwrap()).unwrap();
    let frames: Vec<gif::Frame<'_>> = std::iter::from_fn(|| decoder.read_next_frame().unwrap().cloned()).collect();
    assert_eq!((decoder.repeat(), frames.len()), (gif::Repeat::Infinite, 7));
    assert_eq!(frames.iter().map(|frame| frame.delay).sum::<u16>(), 100);
    assert!(frames[2].buffer.iter().any(|&index| Some(index) != frames[2].transparent));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Mesa, whose drivers it hides"]
fn a_missing_driver_is_an_error_that_names_one() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.write("arm.toml", ARM).command();
    command
        .args(["render", "arm.toml", "-o", "arm.png"])
        .env("VK_ICD_FILENAMES", "none")
        .env("__EGL_VENDOR_LIBRARY_FILENAMES", "none");
    Outcome::from(command.output().unwrap()).failed(1, "mesa-vulkan-drivers");
}

fn is_flesh(pixel: &image::Rgba<u8>) -> bool {
    let [red, green, _, alpha] = pixel.0.map(f64::from);
    red > 1.4 * green && red > 90.0 && alpha == 255.0
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_slide_has_only_the_chosen_muscle_with_its_label_on_the_chosen_background() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", format!("{ARM}{TRICEPS}color = '#00ff00'"));
    let render = |flags: &str| {
        sandbox.run(&format!("render arm.toml --size 600x400 {flags} -o arm.png")).succeeded();
        image::open(sandbox.path("arm.png")).unwrap().into_rgba8()
    };
    let count = |picture: &image::RgbaImage, passes: fn(&image::Rgba<u8>) -> bool| {
        picture.pixels().filter(|own| passes(own)).count()
    };
    let is_green = |pixel: &image::Rgba<u8>| pixel[1] > 120 && pixel[0] < 60;
    let ink_beside_the_arm = |picture: &image::RgbaImage| {
        picture.enumerate_pixels().filter(|(x, _, pixel)| *x > 330 && pixel[0] < 128).count()
    };
    let whole = render("--view side --background #102030");
    assert!(whole.get_pixel(0, 0).0 == [0x10, 0x20, 0x30, 255] && count(&whole, is_green) > 200);
    let [plain, labelled] =
        ["", "--labels"].map(|flag| render(&format!("--view side --only biceps --background white {flag}")));
    assert!(count(&plain, is_green) == 0 && count(&plain, is_flesh) > 200);
    assert!(ink_beside_the_arm(&plain) == 0 && ink_beside_the_arm(&labelled) > 40);
    let clear = render("--view side --only biceps --frame --background transparent --save-camera camera.toml");
    // The arm is 0.56 m long, and the muscle with the room around its ends 0.43 m, so it covers 1.7 times the area.
    assert_near(count(&clear, is_flesh) as f64 / count(&plain, is_flesh) as f64, 1.7, 0.2);
    assert_eq!(clear.get_pixel(0, 399)[3], 0);
    let again = render("--only biceps --background transparent --camera camera.toml");
    assert!(again.pixels().zip(clear.pixels()).filter(|(a, b)| a != b).count() < 20);

    render(&format!("--camera {}", crate::harness::shipped("tests/format_1_additions/camera.toml").display()));
    sandbox.write("bad.toml", "[camera]\nyaw = 10\npitch = 100");
    sandbox.run("render arm.toml --camera bad.toml -o arm.png").failed(1, "bad.toml:3");
    sandbox.run("render arm.toml --only bicep -o arm.png").failed(1, "did you mean `biceps`");
}

#[test]
#[ignore = "needs ffmpeg and a graphics driver"]
fn a_video_of_any_name_has_every_frame_and_with_no_ffmpeg_there_are_numbered_ones() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.toml", ARM).write("curl.toml", "track = [{ muscle = 'biceps', keys = [[0, 0], [1, 1]] }]");
    let render = |name: &str, has_ffmpeg: bool| {
        let mut command = sandbox.command();
        command.args("render arm.toml curl.toml --fps 5 --size 91x80".split(' ')).arg(format!("--output={name}"));
        Outcome::from(if has_ffmpeg { command.output() } else { command.env("PATH", "").output() }.unwrap())
    };
    for name in ["-a:b $(touch x); 'c'.mp4", "curl.WEBM"] {
        render(name, true).succeeded();
        assert_eq!(count_frames(&sandbox.path(name)), "92,80,5");
    }
    render("none.mp4", false).failed(1, "install ffmpeg");
    render("curl_###.png", false).succeeded();
    render("other_%02d.png", false).succeeded();
    let bytes = |name: &str| std::fs::read(sandbox.path(name)).unwrap();
    assert!(bytes("curl_005.png") == bytes("other_05.png") && bytes("curl_005.png") != bytes("curl_001.png"));
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 2 + 2 + 10);
}

/// A video's width, height and number of frames, as ffprobe finds them.
pub fn count_frames(video: &std::path::Path) -> String {
    let mut ffprobe = std::process::Command::new("ffprobe");
    ffprobe
        .args("-v error -count_frames -show_entries stream=width,height,nb_read_frames -of csv=p=0".split(' '))
        .arg(video);
    Outcome::from(ffprobe.output().unwrap()).succeeded().stdout.trim().to_owned()
}
