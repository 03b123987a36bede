//! Held keys and sliders. All is kept by name, so it outlives a reload.

use std::collections::{HashMap, HashSet};

use crate::contraction::Control;
use crate::geometry::smoothstep;
use crate::model::Model;
use crate::state::State;

/// Seconds. A slider glides, so that a take has a curve where the pointer moved in jerks.
const GLIDE: f64 = 0.035;
const SETTLED: f64 = 1e-4;

#[derive(Default)]
pub struct Performer {
    held: HashSet<char>,
    /// Pressed since the last advance. A tap between two slow frames still counts.
    tapped: HashSet<char>,
    drives: HashMap<String, Drive>,
}

#[derive(Default)]
struct Drive {
    is_pressed: bool,
    /// The key's ramp: the level that it began at, and how far along it is.
    from: f64,
    progress: f64,
    slider: f64,
    /// The slider after each stage of smoothing. One stage would leave a ripple at the frame rate.
    glides: [f64; 3],
}

impl Drive {
    fn keyed(&self) -> f64 {
        self.from + (f64::from(self.is_pressed) - self.from) * smoothstep(self.progress)
    }
}

impl Performer {
    /// A held key's repeats change nothing.
    pub fn press(&mut self, key: char) {
        self.held.insert(key);
        self.tapped.insert(key);
    }

    pub fn release(&mut self, key: char) {
        self.held.remove(&key);
    }

    pub fn is_held(&self, key: char) -> bool {
        self.held.contains(&key)
    }

    pub fn slider(&self, control: &Control) -> f64 {
        self.drives.get(&control.label.name).map_or(0.0, |drive| drive.slider)
    }

    pub fn set_slider(&mut self, control: &Control, level: f64) {
        self.drives.entry(control.label.name.clone()).or_default().slider = level.clamp(0.0, 1.0);
    }

    pub fn clear_sliders(&mut self) {
        self.drives.values_mut().for_each(|drive| drive.slider = 0.0);
    }

    /// Returns whether anything is still on the move.
    pub fn advance(&mut self, model: &Model, seconds: f64) -> bool {
        let mut is_moving = false;
        for control in &model.controls.all {
            let is_pressed = control.key.is_some_and(|key| self.held.contains(&key) || self.tapped.contains(&key));
            if is_pressed && !self.drives.contains_key(&control.label.name) {
                self.drives.insert(control.label.name.clone(), Drive::default());
            }
            let Some(drive) = self.drives.get_mut(&control.label.name) else { continue };
            let before = (drive.keyed(), drive.glides);
            if drive.is_pressed != is_pressed {
                (drive.from, drive.progress, drive.is_pressed) = (drive.keyed(), 0.0, is_pressed);
            }
            let ramp = if is_pressed { control.contract_time } else { control.release_time };
            drive.progress = if ramp > 0.0 { (drive.progress + seconds / ramp).min(1.0) } else { 1.0 };
            let mut goal = drive.slider;
            for stage in &mut drive.glides {
                let behind = (*stage - goal) * (-seconds / GLIDE).exp();
                goal += if behind.abs() > SETTLED { behind } else { 0.0 };
                *stage = goal;
            }
            is_moving |= before != (drive.keyed(), drive.glides);
        }
        self.tapped.clear();
        is_moving
    }

    pub fn level(&self, control: &Control) -> f64 {
        self.drives.get(&control.label.name).map_or(0.0, |drive| drive.keyed().max(drive.glides[2]))
    }

    /// On top of what the state already holds: the highest wins.
    pub fn apply(&self, model: &Model, state: &mut State) {
        model.controls.all.iter().for_each(|control| state.inputs.raise(&control.members, self.level(control)));
    }
}
