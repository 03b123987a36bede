//! The loads of whole figures, against what weight and anatomy demand.

use sinew::{LoadAnalysis, LoadOptions, LoadTable, Loads, Model};

use super::GRAVITY;
use crate::harness::{Vec3, assert_near, shipped, shipped_in, shipped_sequence};

/// In body weights.
fn support(loads: &Loads) -> Vec3 {
    loads.ground().iter().map(|own| Vec3::from(own.force)).sum::<Vec3>() / (loads.mass() * GRAVITY)
}

#[test]
fn the_ground_carries_a_standing_figure_under_its_centre_of_mass() {
    for path in ["skeletons/humanoid.toml", "skeletons/quadruped.toml", "tests/format_1/skeletons/humanoid.toml"] {
        let model = Model::load(shipped(path)).unwrap();
        let mut analysis = LoadAnalysis::new(&model, None, &LoadOptions::new()).unwrap();
        let loads = analysis.at(0.0).unwrap();
        assert_near((support(loads) - Vec3::y()).norm(), 0.0, 0.01);
        let pressure: Vec3 = loads.ground().iter().map(|own| Vec3::from(own.point) * own.force[1]).sum();
        let offset = pressure / (loads.mass() * GRAVITY) - Vec3::from(loads.center_of_mass());
        assert_near(offset.xz().norm(), 0.0, 0.01);
    }
}

#[test]
fn the_extensors_hold_the_bottom_of_the_squat_and_the_iliopsoas_rests() {
    let (model, squat) = shipped_sequence(&shipped("sequences/squat.toml"));
    let mut analysis = LoadAnalysis::new(&model, Some(&squat), &LoadOptions::new()).unwrap();
    let mut lowest: Option<Loads> = None;
    let keep_lowest = |_, loads: &Loads| {
        lowest.take_if(|known| known.center_of_mass()[1] > loads.center_of_mass()[1]);
        lowest.get_or_insert_with(|| loads.clone());
    };
    LoadTable::new(&mut analysis).each(keep_lowest).unwrap();
    let activation = |name| lowest.as_ref().unwrap().activation(model.muscle(name).unwrap());
    assert!(activation("vastus_lateralis_l") > 0.15 && activation("gluteus_maximus_r") > 0.15);
    assert!(activation("iliopsoas_l") < 0.01);
}

#[test]
fn over_a_stride_the_ground_bears_the_weight_also_on_the_spot() {
    let (model, mut walk) = shipped_sequence(&shipped("sequences/walk.toml"));
    for in_place in [false, true] {
        walk.set_in_place(in_place);
        let mut analysis = LoadAnalysis::new(&model, Some(&walk), &LoadOptions::new()).unwrap();
        let times = (0..60).map(|frame| walk.duration() * f64::from(frame) / 60.0);
        let supports: Vec<Vec3> = times.map(|time| support(analysis.at(time).unwrap())).collect();
        assert_near((supports.iter().sum::<Vec3>() / 60.0 - Vec3::y()).norm(), 0.0, 0.05);
        assert!(supports.iter().all(|support| (0.6..1.5).contains(&support.y)));
    }
}

#[test]
fn every_shipped_motion_has_finite_loads_in_any_order_of_times() {
    for path in shipped_in("sequences") {
        let (model, sequence) = shipped_sequence(&path);
        let fresh = LoadAnalysis::new(&model, Some(&sequence), &LoadOptions::new()).unwrap();
        let mut running = fresh.clone();
        for time in [0.9, 0.1, 0.5].map(|part| part * sequence.duration()) {
            let (loads, alone) = (running.at(time).unwrap(), fresh.clone().at(time).unwrap().clone());
            assert!(loads.coordinates().iter().all(|&id| (loads.moment(id) + loads.reserve(id)).is_finite()));
            for (id, _) in model.muscles() {
                assert!((0.0..=1.0).contains(&loads.activation(id)), "{}", path.display());
                assert_near(loads.activation(id), alone.activation(id), 1e-6);
            }
        }
    }
}

#[test]
fn a_live_analysis_allocates_nothing_once_it_has_run() {
    let model = Model::load(shipped("skeletons/humanoid.toml")).unwrap();
    let (mut analysis, mut state) = (LoadAnalysis::new(&model, None, &LoadOptions::new()).unwrap(), model.state());
    analysis.still(model.pose(&mut state));
    model.contract(&mut state, "bend_elbow_r", 0.5).unwrap();
    assert_eq!(allocation_counter::measure(|| _ = analysis.still(model.pose(&mut state))).count_total, 0);
}
