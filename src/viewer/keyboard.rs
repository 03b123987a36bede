//! Sorts key presses into the rig's keys and the viewer's own shortcuts.

use std::collections::HashMap;

use kiss3d::event::{Action, Key, Modifiers, WindowEvent};

/// Radians for each press of an arrow.
const ORBIT_STEP: f64 = 0.09;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Press(char),
    Release(char),
    TogglePlay,
    Reset,
    Step(f64),
    Switch(isize),
    Speed(isize),
    Orbit([f64; 2]),
    /// Rightwards and upwards on the screen.
    Tug([f64; 2]),
    Nudge,
    Frame,
    FrameSelection,
    Escape,
    Help,
    Panels,
    Record,
    StorePose,
    SavePoses,
    Edit,
    Undo,
    Redo,
    Effort,
    Dynamics,
    FourViews,
    Snapshot,
    Export,
    New,
    Open,
    SaveAs,
    Copy,
    Paste,
    Delete,
    Plots,
    Search,
    Quit,
}

/// The keys and what they do, as the help lists them.
pub(super) const SHORTCUTS: &[(&str, &str)] = &[
    ("Letters and digits", "Hold to contract a muscle or a group"),
    ("Space", "Play or pause"),
    ("Home", "Restart, and let go of the sliders, the pose and the pins"),
    (",  and  .", "Step a frame back or on"),
    ("-  and  =", "Slower or faster"),
    ("PageUp, PageDown", "Switch sequences; the rest pose follows the last"),
    ("Arrows, or drag the room", "Orbit"),
    ("Right drag; wheel", "Pan; zoom"),
    ("End, Shift+End", "Frame the rig, or the selection"),
    ("Click; Escape", "Select a muscle or a bone; clear or cancel"),
    ("Drag a limb", "Pose it, by contracting its muscles"),
    ("Right click", "Pin a point while you drag another, or free it"),
    ("Ctrl+K, Ctrl+Shift+K", "Store the pose on the timeline; save the poses"),
    ("Drag or click an object", "Hold a prop or spin a panel; poke, cut or hang back"),
    ("Shift+arrows; Backspace", "Tug or nudge the objects, or shove a body with weight"),
    ("Ctrl+D", "Dynamics: tracking, limp, driven or off"),
    ("Ctrl+L", "Colour the muscles by effort, or by contraction"),
    ("Ctrl+P", "Plots of moment arms and of loads"),
    ("Ctrl+F", "Search the list"),
    ("Ctrl+R", "Start or stop recording"),
    ("Ctrl+E", "Edit mode: build the rig, and edit keys and steps"),
    ("Ctrl+C, Ctrl+V, Delete", "Copy, paste or delete keys and steps"),
    ("Ctrl+Z, Ctrl+Y", "Undo or redo an edit"),
    ("Ctrl+4", "One view or four"),
    ("Ctrl+N, Ctrl+O, Ctrl+Shift+S", "Start a new rig; open; save as"),
    ("Ctrl+S", "Save what is in view as a PNG"),
    ("Ctrl+G", "Export every sequence as glTF"),
    ("F1", "This help"),
    ("F2", "Hide or show the panels"),
    ("Ctrl+Q", "Quit"),
];

#[derive(Default)]
pub(super) struct Keyboard {
    /// Each key that is down, and the rig's key that it holds, if any.
    down: HashMap<Key, Option<char>>,
}

impl Keyboard {
    /// `is_typing` leaves presses to a text field. Releases always count, so that no key sticks.
    pub fn commands(&mut self, events: &[WindowEvent], is_typing: bool) -> Vec<Command> {
        let mut commands = Vec::new();
        for (index, event) in events.iter().enumerate() {
            commands.extend((*event == WindowEvent::Close).then_some(Command::Quit));
            let &WindowEvent::Key(key, action, modifiers) = event else { continue };
            if action == Action::Release {
                commands.extend(self.down.remove(&key).flatten().map(Command::Release));
                continue;
            }
            // kiss3d names a key by its place on a US keyboard, and sends what it types right after.
            let typed = match events.get(index + 1) {
                Some(&WindowEvent::Char(typed)) if typed.is_ascii_alphanumeric() || ",.-=+".contains(typed) => {
                    Some(typed)
                }
                _ => None,
            };
            let command = command(key, typed.or(engraved(key)).map(|symbol| symbol.to_ascii_uppercase()), modifiers)
                .filter(|_| !is_typing);
            let is_repeat = self.down.contains_key(&key);
            self.down.entry(key).or_insert(if let Some(Command::Press(held)) = command { Some(held) } else { None });
            commands.extend(
                command.filter(|command| !is_repeat || matches!(command, Command::Step(_) | Command::Orbit(_))),
            );
        }
        commands
    }
}

/// What a key types on a US keyboard.
fn engraved(key: Key) -> Option<char> {
    match key {
        Key::Comma => Some(','),
        Key::Period => Some('.'),
        Key::Minus | Key::Subtract => Some('-'),
        Key::Equals | Key::Add => Some('='),
        _ => format!("{key:?}").trim_start_matches("Key").trim_start_matches("Numpad").parse().ok(),
    }
}

fn command(key: Key, symbol: Option<char>, modifiers: Modifiers) -> Option<Command> {
    if modifiers.intersects(Modifiers::Control | Modifiers::Super) {
        return Some(match symbol? {
            'R' => Command::Record,
            'K' if modifiers.contains(Modifiers::Shift) => Command::SavePoses,
            'K' => Command::StorePose,
            'E' => Command::Edit,
            'Z' if modifiers.contains(Modifiers::Shift) => Command::Redo,
            'Z' => Command::Undo,
            'Y' => Command::Redo,
            'L' => Command::Effort,
            'D' => Command::Dynamics,
            '4' => Command::FourViews,
            'S' if modifiers.contains(Modifiers::Shift) => Command::SaveAs,
            'S' => Command::Snapshot,
            'N' => Command::New,
            'O' => Command::Open,
            'C' => Command::Copy,
            'V' => Command::Paste,
            'P' => Command::Plots,
            'G' => Command::Export,
            'F' => Command::Search,
            'Q' => Command::Quit,
            _ => return None,
        });
    }
    let arrow = |way: [f64; 2]| {
        if modifiers.contains(Modifiers::Shift) {
            Command::Tug(way)
        } else {
            Command::Orbit(way.map(|part| part * ORBIT_STEP))
        }
    };
    Some(match (key, symbol) {
        (_, Some(',')) => Command::Step(-1.0),
        (_, Some('.')) => Command::Step(1.0),
        (_, Some('-')) => Command::Speed(-1),
        (_, Some('=' | '+')) => Command::Speed(1),
        (_, Some(letter_or_digit)) => Command::Press(letter_or_digit),
        (Key::Space, _) => Command::TogglePlay,
        (Key::Home, _) => Command::Reset,
        (Key::End, _) if modifiers.contains(Modifiers::Shift) => Command::FrameSelection,
        (Key::End, _) => Command::Frame,
        (Key::Delete, _) => Command::Delete,
        (Key::PageUp, _) => Command::Switch(-1),
        (Key::PageDown, _) => Command::Switch(1),
        (Key::Left, _) => arrow([-1.0, 0.0]),
        (Key::Right, _) => arrow([1.0, 0.0]),
        (Key::Up, _) => arrow([0.0, 1.0]),
        (Key::Down, _) => arrow([0.0, -1.0]),
        (Key::Back, _) => Command::Nudge,
        (Key::Escape, _) => Command::Escape,
        (Key::F1, _) => Command::Help,
        (Key::F2, _) => Command::Panels,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(key: Key, action: Action) -> WindowEvent {
        WindowEvent::Key(key, action, Modifiers::empty())
    }

    #[test]
    fn a_rigs_key_follows_the_layout_and_is_released_even_while_typing() {
        let mut keyboard = Keyboard::default();
        // On a French keyboard the key in Q's place types an A, and the digits need Shift.
        let presses =
            [key(Key::Q, Action::Press), WindowEvent::Char('a'), key(Key::Key1, Action::Press), WindowEvent::Char('&')];
        assert_eq!(keyboard.commands(&presses, false), [Command::Press('A'), Command::Press('1')]);
        assert_eq!(
            keyboard.commands(&[key(Key::Q, Action::Release), key(Key::W, Action::Press)], true),
            [Command::Release('A')]
        );
    }

    #[test]
    fn control_takes_a_letter_for_the_viewer_and_a_held_toggle_acts_once() {
        let events = [
            WindowEvent::Key(Key::R, Action::Press, Modifiers::Control),
            key(Key::Space, Action::Press),
            key(Key::Comma, Action::Press),
        ];
        let mut keyboard = Keyboard::default();
        assert_eq!(keyboard.commands(&events, false), [Command::Record, Command::TogglePlay, Command::Step(-1.0)]);
        assert_eq!(keyboard.commands(&events, false), [Command::Step(-1.0)]);
    }
}
