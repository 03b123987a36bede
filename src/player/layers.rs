//! Sequences that play on part of the body, over the player's main one.

use super::fade::faded;
use super::{LARGEST_TIME, Player};
use crate::geometry::clamp_non_negative;
use crate::sequence::{Mask, Sequence, cross_fade, fraction};
use crate::state::State;

/// A layer of the [`Player`] that handed it out. Once the layer has stopped, it refers to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerId(u64);

#[derive(Clone, Debug)]
pub(super) struct Layer {
    id: LayerId,
    sequence: Sequence,
    mask: Mask,
    /// Seconds since it started.
    time: f64,
    /// Its weight goes from the first to the second over `fade` seconds, from the time `fade_start`.
    weights: [f64; 2],
    fade_start: f64,
    fade: f64,
    is_stopping: bool,
}

impl Layer {
    fn weight(&self) -> f64 {
        let [from, to] = self.weights;
        from + (to - from) * faded(self.time - self.fade_start, self.fade)
    }

    fn fade_to(&mut self, weight: f64, fade: f64) {
        self.weights = [self.weight(), fraction(weight)];
        (self.fade_start, self.fade) = (self.time, clamp_non_negative(fade, LARGEST_TIME));
    }
}

impl Player {
    /// Starts a sequence on the part of the body that `mask` holds, and fades it in over `fade` seconds. There it takes
    /// the place of the main sequence and of earlier layers, until it is stopped. It never moves the figure along.
    ///
    /// ```
    /// use sinew::{Mask, Model, Player, Sequence};
    ///
    /// let model = Model::load("skeletons/humanoid.toml")?;
    /// let walk = Sequence::load("sequences/walk.toml", &model)?;
    /// let flex = Sequence::load("sequences/flex.toml", &model)?;
    /// let (mut player, mut state) = (Player::new(&model), model.state());
    /// player.play(&walk, 0.0);
    ///
    /// let left_arm = Mask::below(&model, model.bone("upper_arm_l")?);
    /// let flexing = player.play_layer(&flex, &left_arm, 0.2);
    /// player.advance(1.5, &mut state);
    /// player.stop_layer(flexing, 0.2);
    /// # Ok::<(), sinew::Error>(())
    /// ```
    pub fn play_layer(&mut self, sequence: &Sequence, mask: &Mask, fade: f64) -> LayerId {
        self.layers_started += 1;
        let id = LayerId(self.layers_started);
        self.layers.push(Layer {
            id,
            sequence: sequence.clone(),
            mask: mask.clone(),
            time: 0.0,
            weights: [0.0, 1.0],
            fade_start: 0.0,
            fade: clamp_non_negative(fade, LARGEST_TIME),
            is_stopping: false,
        });
        id
    }

    /// Takes a layer's weight to a value from 0 to 1, over `fade` seconds.
    pub fn set_layer_weight(&mut self, layer: LayerId, weight: f64, fade: f64) {
        if let Some(layer) = self.layers.iter_mut().find(|own| own.id == layer && !own.is_stopping) {
            layer.fade_to(weight, fade);
        }
    }

    /// Fades a layer out over `fade` seconds, and then forgets it.
    pub fn stop_layer(&mut self, layer: LayerId, fade: f64) {
        if let Some(layer) = self.layers.iter_mut().find(|own| own.id == layer) {
            layer.fade_to(0.0, fade);
            layer.is_stopping = true;
        }
    }

    pub(super) fn advance_layers(&mut self, seconds: f64) {
        self.layers.iter_mut().for_each(|layer| layer.time += seconds);
        self.layers.retain(|layer| !layer.is_stopping || layer.weight() > 0.0);
    }

    pub(super) fn apply_layers(&self, state: &mut State) {
        for layer in &self.layers {
            layer.sequence.sample_without_root_motion(layer.time, state);
            cross_fade(&mut state.inputs, &mut state.incoming, layer.weight(), Some(&layer.mask), self.roots.iter());
        }
    }
}
