use super::*;
use crate::secondary::ObjectId;

const CARD: &str = "[[rope]]\nname = 'strap'\nfrom = { bone = 'lower_l', along = 1 }\nto = { prop = 'card' }\nlength = 0.3\n\
                    [[prop]]\nname = 'card'\nat = [0.2, -0.65, 0]\nsize = [0.1, 0.1, 0.01]\ndetachable = true\n";
const THE_CARD: ObjectId = ObjectId::Prop(0);

impl Desk {
    /// With the card on its arm, and no sequence playing.
    fn with_card() -> Desk {
        let mut desk = Desk::new(&format!("{ARM}{CARD}"));
        // Paused, it cuts and does not fade.
        desk.studio.playhead.is_playing = false;
        desk.studio.switch_sequence(1);
        desk.studio.playhead.is_playing = true;
        desk.studio.advance(0.0);
        desk
    }

    fn run(&mut self, frames: u32, seconds: f64) {
        for _ in 0..frames {
            self.studio.advance(seconds);
        }
    }

    fn card_after(&mut self, frames: u32) -> Vec<Vec3> {
        self.run(frames, 1.0 / 30.0);
        self.studio.live.particles.of(THE_CARD)
    }
}

#[test]
fn physics_has_the_same_bits_at_any_frame_rate_and_after_a_seek() {
    let [mut slow, mut fast, mut sought] = [(); 3].map(|()| Desk::new(&format!("{ARM}{CARD}")));
    slow.run(24, 1.0 / 16.0);
    fast.run(384, 1.0 / 256.0);
    sought.studio.input.performer.press('Q');
    sought.card_after(20);
    sought.studio.input.performer = Default::default();
    sought.studio.playhead.seek(1.5);
    sought.studio.advance(0.0);
    assert_eq!(slow.card_after(0), fast.card_after(0));
    assert_eq!(slow.card_after(0), sought.card_after(0));
}

#[test]
fn the_pointer_holds_the_very_spot_while_paused_and_a_moving_release_swings() {
    for (frames_held_still, swings_on) in [(0, true), (20, false)] {
        let mut desk = Desk::with_card();
        desk.studio.playhead.is_playing = false;
        let corner = desk.card_after(0)[0];
        assert!(desk.studio.take_hold(Part::Object(THE_CARD), corner));
        for frame in (1..=6).chain([6].repeat(frames_held_still)) {
            desk.studio.pull(corner + Vec3::new(0.04, 0.02, 0.0) * f64::from(frame), 0.0);
            desk.card_after(1);
        }
        let held = desk.card_after(0);
        if !swings_on {
            assert!((held[0] - corner - Vec3::new(0.24, 0.12, 0.0)).norm() < 2e-3);
            assert!((held[1] - held[0]).normalize().x < 0.9, "a pull on a corner turns it");
        }
        desk.studio.let_go();
        desk.studio.playhead.is_playing = true;
        assert_eq!(desk.card_after(2)[0].x > held[0].x + 0.01, swings_on);
    }
}

#[test]
fn a_click_cuts_and_hangs_back_and_a_reload_disturbs_nothing() {
    let mut desk = Desk::with_card();
    let hanging = desk.card_after(0)[0];
    desk.studio.click(THE_CARD, hanging, Vec3::z());
    let fallen = desk.card_after(10)[0];
    assert!(fallen.y < hanging.y - 0.3);
    desk.studio.reload();
    assert!((desk.card_after(0)[0] - fallen).norm() < 0.04);
    desk.studio.click(THE_CARD, fallen, Vec3::z());
    assert!((desk.card_after(150)[0] - hanging).norm() < 0.01);
}

#[test]
fn a_spun_hinge_coasts_and_faces_the_camera_after_five_idle_seconds() {
    let mut desk = Desk::new(&format!(
        "{ARM}[[bone]]\nname = 'panel'\nend = [0, 1, 0]\njoint = {{ type = 'hinge', axis = [0, 1, 0], draggable = true }}"
    ));
    let (bone, id) = (desk.studio.model().bone("panel").unwrap(), desk.studio.model().coordinate("panel").unwrap());
    desk.studio.input.camera_yaw = 0.5;
    assert!(desk.studio.take_hold(Part::Bone(bone), Vec3::zeros()));
    let mut angle_after = |frames: u32, drag: Option<f64>| {
        for _ in 0..frames {
            match drag {
                Some(by) => desk.studio.pull(Vec3::zeros(), by),
                None => desk.studio.let_go(),
            }
            desk.studio.advance(0.02);
        }
        desk.studio.pose().coordinate(id).to_radians()
    };
    let (released, coasted) = (angle_after(30, Some(0.02)), angle_after(245, None));
    assert!(coasted > released + 0.5 && (angle_after(300, None) - 0.5).abs() < 1e-3);
}

#[test]
fn a_dented_body_is_saved_as_a_mesh_that_loads_again() {
    let body = "[physics]\ngravity = [0, 0, 0]\n[[soft_body]]\nname = 'lump'\n";
    let mut desk = Desk::new(&format!(
        "{ARM}{body}at = [1, 1, 0]\nsize = 0.3\nsprings = {{ plasticity = 0.8, yields_at = 0.03 }}"
    ));
    let skin = |desk: &Desk| {
        desk.studio.model().secondary.soft_bodies[0].deformed(&desk.studio.live.particles.soft_bodies[0]).positions
    };
    let whole = skin(&desk);
    desk.studio.click(ObjectId::SoftBody(0), Vec3::new(1.0, 1.15, 0.0), -Vec3::y());
    desk.run(10, 0.05);
    let dented = skin(&desk);
    assert!(whole.iter().zip(&dented).any(|(a, b)| ((a - whole[0]) - (b - dented[0])).norm() > 0.01));
    desk.studio.live.save_soft_body(desk.studio.model(), 0, desk.folder.path()).unwrap();
    std::fs::write(desk.path("arm.toml"), format!("{ARM}{body}mesh = 'lump_1.obj'")).unwrap();
    desk.studio.reload();
    assert!(desk.studio.origin.watched.contains(&desk.path("lump_1.obj")));
    let loaded = &desk.studio.model().secondary.soft_bodies[0].surface.positions;
    assert!(
        loaded.len() == dented.len()
            && dented.iter().all(|vertex| loaded.iter().any(|other| (vertex - other).norm() < 1e-9))
    );
}

#[test]
fn a_ramp_keeps_the_frames_coming_even_when_they_are_quicker_than_steps() {
    let mut desk = Desk::with_card();
    desk.studio.playhead.is_playing = false;
    desk.studio.input.performer.press('Q');
    desk.studio.live.is_disturbed = true;
    while desk.studio.advance(0.002) {}
    assert_eq!(desk.after(0.0, "biceps_l"), 1.0);
}
