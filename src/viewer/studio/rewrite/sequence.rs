//! Edits of a sequence's keys and steps. Times are in seconds, as its file has them.

use toml_edit::{DocumentMut, Item, Value};

use super::document::{self, Entries, as_number, child, decimal, decimals, element, entries, set};
use super::dope_sheet::{DopeSheet, Mark, Selection, Track};
use crate::diagnostic::Error;
use crate::spec::sequence::Ease;
use crate::spec::text::rounded;

/// Of a time and of a value that the studio writes.
const DECIMALS: i32 = 4;
/// A key that is only carried along keeps all the digits that it can have.
const CARRIED_DECIMALS: i32 = 12;
const NEW_STEP_SECONDS: f64 = 0.5;

/// The file's new text, and what is selected in it.
pub type Edited = Result<(String, Selection), Error>;

/// What has been copied, with its times counted from the earliest.
#[derive(Default)]
pub struct Clipboard {
    /// Each track's name, its entries besides the keys, and the copied keys.
    tracks: Vec<(String, Entries, Vec<[f64; 2]>)>,
    steps: Vec<(Entries, [f64; 2])>,
}

impl Clipboard {
    pub fn is_empty(&self) -> bool {
        self.tracks.is_empty() && self.steps.is_empty()
    }
}

impl DopeSheet {
    /// Moves or scales the selection. A key that lands on another takes its place.
    pub fn retime(&self, selection: &Selection, new_time: impl Fn(f64) -> f64) -> Edited {
        let end = self.span(selection.iter().copied()).map_or(0.0, |[_, end]| new_time(end));
        self.edit(end, |document, selected| {
            for (track, indices) in self.selected_keys(selection) {
                let moved = indices.iter().map(|&index| self.tracks[track].keys[index]);
                let moved: Vec<[f64; 2]> = moved.map(|[time, value]| [new_time(time), value]).collect();
                selected.extend(self.change_keys(document, track, &indices, &moved)?);
            }
            for index in selected_steps(selection) {
                set_times(element(document, "step", index)?, self.steps[index].times.map(&new_time))?;
                selected.insert(Mark::Step(index));
            }
            Some(())
        })
    }

    /// A track goes with its last key.
    pub fn delete(&self, selection: &Selection) -> Edited {
        self.edit(0.0, |document, _| {
            for (track, indices) in self.selected_keys(selection).into_iter().rev() {
                match indices.len() == self.tracks[track].keys.len() {
                    true => document::remove_element(document, "track", track)?,
                    false => drop(self.change_keys(document, track, &indices, &[])?),
                }
            }
            selected_steps(selection).rev().try_for_each(|index| document::remove_element(document, "step", index))
        })
    }

    pub fn copy(&self, selection: &Selection) -> Clipboard {
        let (Ok(mut document), Some([start, _])) = (self.source.text.parse(), self.span(selection.iter().copied()))
        else {
            return Clipboard::default();
        };
        let mut written = |kind: &str, index: usize| -> Entries {
            let table = element(&mut document, kind, index).and_then(|own| own.as_table_like());
            let values = table.into_iter().flat_map(|table| table.iter()).filter(|(key, _)| *key != "keys");
            values
                .filter_map(|(key, item)| Some((key.to_owned(), undecorated(item.clone().into_value().ok()?))))
                .collect()
        };
        let mut clipboard = Clipboard::default();
        for (track, indices) in self.selected_keys(selection) {
            let Track { name, keys, .. } = &self.tracks[track];
            let copied = indices.iter().map(|&index| [keys[index][0] - start, keys[index][1]]).collect();
            clipboard.tracks.push((name.clone(), written("track", track), copied));
        }
        for index in selected_steps(selection) {
            clipboard.steps.push((written("step", index), self.steps[index].times.map(|time| time - start)));
        }
        clipboard
    }

    /// Keys go into the track of the same name, which is made if there is none.
    pub fn paste(&self, Clipboard { tracks, steps }: &Clipboard, at: f64) -> Edited {
        let key_times = tracks.iter().flat_map(|(.., keys)| keys).map(|key| key[0]);
        let length = key_times.chain(steps.iter().map(|(_, times)| times[1])).fold(0.0, f64::max);
        self.edit(at + length, |document, selected| {
            let mut is_used = vec![false; self.tracks.len()];
            for (name, written, keys) in tracks {
                let keys: Vec<[f64; 2]> = keys.iter().map(|&[time, value]| [at + time, value]).collect();
                match (0..self.tracks.len()).find(|&track| self.tracks[track].name == *name && !is_used[track]) {
                    Some(track) => {
                        is_used[track] = true;
                        selected.extend(self.change_keys(document, track, &[], &keys)?);
                    }
                    None => {
                        let list = entries([("keys", keys.iter().map(|&key| decimals(key, DECIMALS)).collect())]);
                        let track = document::push_element(document, "track", [written.clone(), list].concat())?;
                        selected.extend((0..keys.len()).map(|index| Mark::Key { track, index }));
                    }
                }
            }
            for (written, times) in steps {
                let index = document::push_element(document, "step", written.clone())?;
                set_times(element(document, "step", index)?, times.map(|time| at + time))?;
                selected.insert(Mark::Step(index));
            }
            Some(())
        })
    }

    /// Its value lies on the straight line between its neighbours.
    pub fn add_key(&self, track: usize, time: f64) -> Edited {
        let keys = &self.tracks[track].keys;
        let next = keys.partition_point(|key| key[0] < time);
        let value = match (keys[..next].last(), keys.get(next)) {
            (Some(&[start, from]), Some(&[end, to])) => from + (to - from) * (time - start) / (end - start),
            (before, after) => before.or(after).map_or(0.0, |key| key[1]),
        };
        self.edit(time, |document, selected| {
            selected.extend(self.change_keys(document, track, &[], &[[time, rounded(value, DECIMALS)]])?);
            Some(())
        })
    }

    /// In the muscle's track. A new track also gets a relaxed key at 0.
    pub fn key_muscle(&self, name: &str, time: f64, contraction: f64) -> Edited {
        let start = (time > 0.0 && self.tracks.iter().all(|track| track.name != name)).then_some([0.0, 0.0]);
        let keys = start.into_iter().chain([[time, rounded(contraction, 2)]]).collect();
        let tracks = vec![(name.to_owned(), entries([("muscle", name.into())]), keys)];
        self.paste(&Clipboard { tracks, steps: Vec::new() }, 0.0)
    }

    /// `verb` is `contract` or `release`.
    pub fn add_step(&self, verb: &str, name: &str, at: f64) -> Edited {
        let written = entries([("at", decimal(at, DECIMALS)), (verb, name.into())]);
        self.paste(&Clipboard { tracks: Vec::new(), steps: vec![(written, [0.0, NEW_STEP_SECONDS])] }, at)
    }

    /// Of each selected key, and the amount of each selected step that contracts.
    pub fn set_value(&self, selection: &Selection, value: f64) -> Edited {
        self.edit(0.0, |document, selected| {
            selected.clone_from(selection);
            selection.iter().try_for_each(|&mark| match mark {
                Mark::Key { track, index } => {
                    let key = child(element(document, "track", track)?, "keys")?.get_mut(index)?;
                    document::replace(key.get_mut(1)?.as_value_mut()?, decimal(value, DECIMALS));
                    Some(())
                }
                Mark::Step(index) if self.steps[index].amount.is_none() => Some(()),
                Mark::Step(index) => set(element(document, "step", index)?, "amount", decimal(value, DECIMALS)),
            })
        })
    }

    /// A track has one easing for all its keys.
    pub fn set_ease(&self, selection: &Selection, ease: Ease) -> Edited {
        let word = if ease == Ease::Linear { "linear" } else { "smooth" };
        self.edit(0.0, |document, selected| {
            selected.clone_from(selection);
            selection.iter().filter(|&&mark| self.ease(mark) != ease).try_for_each(|&mark| match mark {
                Mark::Key { track, .. } => set(element(document, "track", track)?, "ease", word),
                Mark::Step(index) => set(element(document, "step", index)?, "ease", word),
            })
        })
    }

    pub fn set_looping(&self, is_looping: bool) -> Edited {
        self.edit(0.0, |document, _| set(document.as_item_mut(), "loop", is_looping))
    }

    pub fn set_duration(&self, seconds: f64) -> Edited {
        self.edit(0.0, |document, _| set(document.as_item_mut(), "duration", decimal(seconds, DECIMALS)))
    }

    /// The duration grows to `end`, if it is shorter.
    fn edit(&self, end: f64, change: impl FnOnce(&mut DocumentMut, &mut Selection) -> Option<()>) -> Edited {
        let mut selected = Selection::new();
        let text = document::edit(&self.source.text, |document| {
            if self.duration.is_some_and(|duration| duration < rounded(end, DECIMALS)) {
                set(document.as_item_mut(), "duration", decimal(end, DECIMALS))?;
            }
            change(document, &mut selected)
        })?;
        Ok((text, selected))
    }

    /// Each track that has any, with their indices.
    fn selected_keys(&self, selection: &Selection) -> Vec<(usize, Vec<usize>)> {
        let of_track = |track: usize| {
            let is_selected = |&index: &usize| selection.contains(&Mark::Key { track, index });
            (track, (0..self.tracks[track].keys.len()).filter(is_selected).collect::<Vec<_>>())
        };
        (0..self.tracks.len()).map(of_track).filter(|(_, indices)| !indices.is_empty()).collect()
    }

    /// Takes out the keys of the indices in `removed`, and puts in the `added` ones. Returns where those are.
    fn change_keys(
        &self,
        document: &mut DocumentMut,
        track: usize,
        removed: &[usize],
        added: &[[f64; 2]],
    ) -> Option<Vec<Mark>> {
        let old = &self.tracks[track].keys;
        let added: Vec<[f64; 2]> = added.iter().map(|&[time, value]| [rounded(time, DECIMALS), value]).collect();
        let is_added = |key: &[f64; 2]| added.binary_search_by(|own| own[0].total_cmp(&key[0])).is_ok();
        let stays = |index: usize| removed.binary_search(&index).is_err() && !is_added(&old[index]);
        let mut new: Vec<[f64; 2]> = (0..old.len()).filter(|&index| stays(index)).map(|index| old[index]).collect();
        new.extend(&added);
        new.sort_by(|a, b| a[0].total_cmp(&b[0]));

        // The list gets its new length first. Its keys then change in their places, which keeps the comments on them.
        let list = child(element(document, "track", track)?, "keys")?.as_array_mut()?;
        let gone = (0..old.len()).rev().filter(|&index| !stays(index)).take(old.len().saturating_sub(new.len()));
        gone.into_iter().try_for_each(|index| document::remove_from_list(list, index))?;
        let places: Vec<usize> = (0..new.len()).filter(|&index| is_added(&new[index])).collect();
        for &index in places.iter().take(new.len().saturating_sub(old.len())) {
            document::insert_in_list(list, index.min(list.len()), decimals(new[index], DECIMALS));
        }
        for (written, key) in list.iter_mut().zip(&new) {
            for (number, &wanted) in written.as_array_mut()?.iter_mut().zip(key) {
                if as_number(number) != Some(wanted) {
                    document::replace(number, decimal(wanted, CARRIED_DECIMALS));
                }
            }
        }
        Some(places.into_iter().map(|index| Mark::Key { track, index }).collect())
    }
}

fn selected_steps(selection: &Selection) -> impl DoubleEndedIterator<Item = usize> {
    selection.iter().filter_map(|mark| if let Mark::Step(index) = mark { Some(*index) } else { None })
}

/// A key that is left out stays out while it is 0.
fn set_times(step: &mut Item, [start, end]: [f64; 2]) -> Option<()> {
    for (key, seconds) in [("at", start), ("over", end - start)] {
        if step.get(key).is_some() || rounded(seconds, DECIMALS) != 0.0 {
            set(step, key, decimal(seconds, DECIMALS))?;
        }
    }
    Some(())
}

fn undecorated(mut value: Value) -> Value {
    value.decor_mut().clear();
    value
}
