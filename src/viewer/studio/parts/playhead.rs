//! Which sequence plays, and where in it.

use crate::geometry::Vec3;
use crate::player::Player;
use crate::project::Project;
use crate::sequence::Sequence;
use crate::state::State;

/// One step of the comma and full stop keys, in seconds.
const FRAME: f64 = 1.0 / 30.0;
/// Seconds from one sequence to the next.
const CROSS_FADE: f64 = 0.3;
pub const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0];

pub struct Playhead {
    /// Into the project's sequences. One past the last is the rest pose, for playing by keys alone.
    index: usize,
    pub is_playing: bool,
    /// Under dynamics, time neither ends nor comes round again.
    pub is_endless: bool,
    player: Player,
}

impl Playhead {
    pub fn new(project: &Project) -> Playhead {
        Playhead { index: 0, is_playing: true, is_endless: false, player: new_player(project, 0) }
    }

    pub fn index(&self) -> usize {
        self.index
    }

    pub fn sequence(&self) -> Option<&Sequence> {
        self.player.sequence()
    }

    /// Seconds. It runs on through a loop's cycles, so that a walk goes somewhere.
    pub fn time(&self) -> f64 {
        self.player.time()
    }

    /// Its index and its time.
    pub fn position(&self) -> (usize, f64) {
        (self.index, self.time())
    }

    /// The time within the current cycle.
    pub fn shown_time(&self) -> f64 {
        let duration = if self.is_endless { f64::INFINITY } else { self.duration() };
        if self.runs_on() && self.time() > duration { self.time() % duration } else { self.time().min(duration) }
    }

    fn duration(&self) -> f64 {
        self.sequence().map_or(0.0, Sequence::duration)
    }

    fn runs_on(&self) -> bool {
        self.sequence().is_some_and(Sequence::is_looping) && self.duration() > 0.0
    }

    fn has_ended(&self) -> bool {
        !self.runs_on() && !self.is_endless && self.time() >= self.duration() && !self.is_fading()
    }

    pub fn is_fading(&self) -> bool {
        self.player.is_fading()
    }

    /// Whether it is paused, or waiting at the end of a sequence that does not loop.
    pub fn is_still(&self) -> bool {
        !self.is_playing || self.has_ended()
    }

    /// What the camera follows.
    pub fn steady_position(&self) -> Vec3 {
        self.player.steady_position().into()
    }

    /// Fills `state` with what plays at `time`.
    pub fn apply_at(&self, time: f64, state: &mut State) {
        self.player.apply_at(time, state);
    }

    /// It waits at the end of a sequence. Returns whether it moved.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let moves = !self.is_still() && seconds > 0.0;
        if moves {
            self.player.skip(seconds);
        }
        moves
    }

    /// It goes on past the end of a sequence, since ropes swing on after that.
    pub fn advance_past_end(&mut self, seconds: f64) {
        if self.is_playing {
            self.player.skip(seconds);
        }
    }

    pub fn seek(&mut self, time: f64) {
        self.player.seek(match self.runs_on() {
            _ if self.is_endless => time,
            true if time < 0.0 => time.rem_euclid(self.duration()),
            true => time,
            false => time.clamp(0.0, self.duration()),
        });
    }

    /// Pauses there.
    pub fn scrub_to(&mut self, time: f64) {
        self.is_playing = false;
        self.seek(time);
    }

    /// A sequence that has ended starts again. With none, it still starts and stops the ropes.
    pub fn toggle(&mut self) {
        if self.sequence().is_some() && self.has_ended() {
            self.player.seek(0.0);
            self.is_playing = true;
        } else {
            self.is_playing ^= true;
        }
    }

    pub fn step(&mut self, frames: f64) {
        if self.sequence().is_some() || self.is_endless {
            self.is_playing = false;
            self.seek(if self.runs_on() { self.time() } else { self.shown_time() } + frames * FRAME);
        }
    }

    /// Changes to another sequence, which carries on from where the figure stands. While paused, it cuts.
    pub fn choose(&mut self, project: &Project, index: usize) {
        let fade = if self.is_playing { CROSS_FADE } else { 0.0 };
        match project.sequences.get(index) {
            Some(sequence) => self.player.play(sequence, fade),
            None => self.player.stop(fade),
        }
        self.index = index;
    }

    /// Goes to a time of a sequence that may have just been loaded. What earlier sequences have carried the figure stays.
    pub fn reopen(&mut self, project: &Project, (index, time): (usize, f64)) {
        let earlier = self.replace_player(project, index);
        self.player.copy_root_offsets(&earlier);
        self.player.seek(time);
    }

    /// Back to time 0, with the figure where its sequence starts.
    pub fn restart(&mut self, project: &Project) {
        self.replace_player(project, self.index);
    }

    fn replace_player(&mut self, project: &Project, index: usize) -> Player {
        let earlier = std::mem::replace(&mut self.player, new_player(project, index));
        self.player.set_speed(earlier.speed());
        self.index = index;
        earlier
    }

    pub fn speed(&self) -> f64 {
        self.player.speed()
    }

    pub fn set_speed(&mut self, speed: f64) {
        self.player.set_speed(speed);
    }

    pub fn change_speed(&mut self, steps: isize) {
        let current = SPEEDS.partition_point(|&speed| speed < self.speed());
        self.set_speed(SPEEDS[current.saturating_add_signed(steps).min(SPEEDS.len() - 1)]);
    }
}

fn new_player(project: &Project, index: usize) -> Player {
    let mut player = Player::new(&project.model);
    if let Some(sequence) = project.sequences.get(index) {
        player.play(sequence, 0.0);
    }
    player
}
