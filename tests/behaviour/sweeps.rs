//! `sinew sweep`, and the plots of it and of `sinew loads`.

use quick_xml::events::Event;

use crate::harness::{ARM, Sandbox, TRICEPS, assert_near, columns, edited};

/// The text of each `<text>`, and the number of curves. It fails if the file is not XML or holds any other element.
fn read_svg(svg: &str) -> (Vec<String>, usize) {
    let (mut reader, mut texts, mut curves) = (quick_xml::Reader::from_str(svg), Vec::new(), 0);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.name().as_ref() == b"text" => {
                let written = reader.read_text(tag.name()).unwrap();
                texts.push(
                    quick_xml::escape::unescape(std::str::from_utf8(&written).unwrap()).unwrap().trim().to_owned(),
                );
            }
            Event::Start(tag) | Event::Empty(tag) => {
                assert!([&b"svg"[..], b"rect", b"line", b"polyline"].contains(&tag.name().as_ref()), "{tag:?}");
                curves +=
                    usize::from(tag.try_get_attribute("points").unwrap().is_some_and(|own| own.value.len() > 200));
            }
            Event::Eof => return (texts, curves),
            _ => {}
        }
    }
}

#[test]
fn the_table_follows_the_law_of_cosines_over_the_whole_range() {
    let sandbox = Sandbox::new();
    sandbox
        .write("arm.toml", format!("{ARM}{TRICEPS}"))
        .run("sweep arm.toml --over elbow --only biceps -o a.csv")
        .succeeded();
    let [(angle, angles), (length, lengths), (arm, arms)] = &columns(&sandbox.read("a.csv"))[..] else { panic!() };
    assert_eq!([angle, length, arm], ["elbow", "biceps.length", "biceps.moment_arm"]);
    assert_eq!(*angles, (0..=145).map(f64::from).collect::<Vec<_>>());
    // The origin is 0.27 above the elbow and 0.03 in front, and the attachment 0.052 below it and 0.01 in front.
    let (upper, lower) = (0.27_f64.hypot(0.03), 0.052_f64.hypot(0.01));
    for row in 0..angles.len() {
        let between = (180.0 - angles[row]).to_radians() - 0.03_f64.atan2(0.27) - 0.01_f64.atan2(0.052);
        let expected = (upper * upper + lower * lower - 2.0 * upper * lower * between.cos()).sqrt();
        assert_near(lengths[row], expected, 1e-12);
        assert_near(arms[row], upper * lower * between.sin() / expected, 1e-12);
    }
    let all = columns(&sandbox.run("sweep arm.toml --over elbow --from 10 --to 20 --steps 2").succeeded().stdout);
    assert!(all.len() == 5 && all[0].1 == [10.0, 15.0, 20.0] && all[2].1[1] == arms[15]);
}

#[test]
fn names_stay_text_in_a_plot_and_in_a_table() {
    let (sandbox, name) = (Sandbox::new(), "=<script>&\"二頭筋\"'</script>");
    let curl = "track = [{ coordinate = 'elbow', keys = [[0, 0], [1, 90]] }]";
    sandbox.write("arm.toml", edited(ARM, "\"biceps\"", &format!("{name:?}"))).write("curl.toml", curl);
    for (command, panels) in [("sweep arm.toml --over elbow", 2), ("loads arm.toml curl.toml", 3)] {
        sandbox.run(&format!("{command} -o plot.svg")).succeeded();
        let (texts, curves) = read_svg(&sandbox.read("plot.svg"));
        assert_eq!((texts.iter().filter(|text| *text == name).count(), curves), (2, panels), "{texts:?}");
    }
    assert_eq!(columns(&sandbox.run("sweep arm.toml --over elbow").stdout)[1].0, format!("'{name}.length"));
}

#[test]
fn what_cannot_be_swept_or_plotted_is_refused_with_a_remedy() {
    let sandbox = Sandbox::new();
    let wrist =
        "[[bone]]\nname = 'hand'\nparent = 'forearm'\nend = [0, -0.3, 0]\njoint = { type = 'slide', axis = [0, 1, 0] }";
    sandbox.write("arm.toml", format!("{ARM}{wrist}"));
    for (flags, saying) in [
        ("--over elbw", "did you mean `elbow`"),
        ("--over elbow --only bicep", "did you mean `biceps`"),
        ("--over elbow --from 90 --to 10", "a larger --to"),
        ("--over hand --from 0 --to 1", "no muscle crosses `hand`"),
        ("--over elbow --steps 99999999999", "1 to 10000"),
    ] {
        sandbox.run(&format!("sweep arm.toml {flags} -o a.svg")).failed(1, saying);
    }
    sandbox.run("loads arm.toml -o a.svg").failed(1, "give a sequence");
    assert!(!sandbox.path("a.svg").exists());
}
