use super::*;
use crate::spec::sequence::Ease;

const WRITTEN: &str = r#"# A curl.
skeleton = "arm.toml"
duration = 3   # seconds

# --- Steps ---
[[step]]
at = 0.50   # soon
contract = "triceps_l"
over = 1

[[track]]
muscle = "biceps_l"
keys = [
    [0, 0],     # down
    [1.0, 0.5], # up
    [2, 0],     # down again
]
"#;
const KEYS: [Mark; 3] =
    [Mark::Key { track: 0, index: 0 }, Mark::Key { track: 0, index: 1 }, Mark::Key { track: 0, index: 2 }];

fn editing(text: &str, marks: &[Mark]) -> Desk {
    let mut desk = Desk::new(ARM);
    std::fs::write(desk.path("curl.toml"), text).unwrap();
    desk.studio.reload();
    desk.studio.toggle_editing();
    desk.studio.advance(0.0);
    desk.studio.editing.marks = marks.iter().copied().collect();
    desk
}

fn paste_at(studio: &mut Studio, time: f64) {
    studio.copy();
    studio.playhead.seek(time);
    studio.paste();
}

#[test]
fn each_edit_changes_only_its_own_lines_and_is_undone() {
    type Case = (&'static [Mark], fn(&mut Studio), &'static [[&'static str; 2]]);
    let cases: [Case; 10] = [
        (
            &[KEYS[1], Mark::Step(0)],
            |own| own.edit_sequence(|sheet, marks| sheet.retime(marks, |time| time + 0.25)),
            &[["0.50 ", "0.75 "], ["[1.0,", "[1.25,"]],
        ),
        (
            &KEYS,
            |own| own.edit_sequence(|sheet, marks| sheet.retime(marks, |time| 2.0 * time)),
            &[["[2,", "[4,"], ["[1.0,", "[2,"], ["= 3 ", "= 4 "]],
        ),
        (&[KEYS[1]], |own| own.edit_sequence(|sheet, marks| sheet.set_value(marks, 0.8)), &[["0.5]", "0.8]"]]),
        (&[], |own| own.edit_sequence(|sheet, _| sheet.add_key(0, 1.5)), &[["# up\n", "# up\n    [1.5, 0.25],\n"]]),
        (&[KEYS[1]], |own| paste_at(own, 2.5), &[["again\n", "again\n    [2.5, 0.5],\n"]]),
        (
            &[Mark::Step(0)],
            |own| paste_at(own, 2.0),
            &[["[[track]]", "[[step]]\nat = 2\ncontract = \"triceps_l\"\nover = 1\n\n[[track]]"]],
        ),
        (&[KEYS[1]], Studio::delete, &[["    [1.0, 0.5], # up", " # up"], ["down\n # up", "down # up"]]),
        (
            &[Mark::Step(0)],
            Studio::delete,
            &[["[[step]]\nat = 0.50   # soon\ncontract = \"triceps_l\"\nover = 1\n", ""]],
        ),
        (
            &[Mark::Step(0)],
            |own| own.edit_sequence(|sheet, marks| sheet.set_ease(marks, Ease::Linear)),
            &[["over = 1\n", "over = 1\nease = \"linear\"\n"]],
        ),
        (&[], |own| own.edit_sequence(|sheet, _| sheet.set_looping(true)), &[["seconds\n", "seconds\nloop = true\n"]]),
    ];
    for newline in ["\n", "\r\n"] {
        for (marks, edit, replacements) in cases {
            let mut desk = editing(&WRITTEN.replace('\n', newline), marks);
            edit(&mut desk.studio);
            let expected = replacements.iter().fold(WRITTEN.to_owned(), |text, [old, new]| text.replace(old, new));
            assert_eq!(desk.read("curl.toml"), expected.replace('\n', newline));
            desk.studio.undo();
            assert_eq!(desk.read("curl.toml"), WRITTEN.replace('\n', newline));
        }
    }
}

#[test]
fn a_key_passes_another_or_takes_its_place_and_plays_at_once() {
    let mut desk = editing(CURL, &[KEYS[1]]);
    desk.studio.edit_sequence(|sheet, marks| sheet.retime(marks, |_| 3.0));
    assert_eq!(desk.read("curl.toml"), CURL.replace("[1, 0.5], [2, 0]", "[2, 0], [3, 0.5]"));
    desk.studio.playhead.seek(2.5);
    assert_eq!(desk.after(0.0, "biceps_l"), 0.25);
    desk.studio.edit_sequence(|sheet, marks| sheet.retime(marks, |_| 2.0));
    assert_eq!(desk.read("curl.toml"), CURL.replace("[1, 0.5], [2, 0]", "[2, 0.5]"));
    desk.studio.edit_sequence(|sheet, _| sheet.key_muscle("triceps_l", 1.0, 0.4));
    desk.studio.playhead.seek(1.0);
    assert_eq!(desk.after(0.0, "triceps_l"), 0.4);
}

#[test]
fn an_edit_that_would_be_an_error_or_would_overwrite_a_change_is_refused() {
    let mut desk = editing(WRITTEN, &[KEYS[1]]);
    desk.studio.edit_sequence(|sheet, marks| sheet.set_value(marks, 7.0));
    assert!(desk.read("curl.toml") == WRITTEN && desk.studio.notice.take().unwrap().is_failure);
    std::fs::write(desk.path("curl.toml"), CURL).unwrap();
    desk.studio.delete();
    assert!(desk.read("curl.toml") == CURL && desk.studio.notice.take().unwrap().text.contains("changed elsewhere"));
}
