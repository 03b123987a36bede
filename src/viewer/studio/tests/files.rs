use super::*;

#[test]
fn save_as_keeps_the_meshes_in_reach_and_takes_the_later_edits() {
    let meshed = ARM.replace("end = [0.2, 0, 0]\n", "end = [0.2, 0, 0]\nmesh = \"arm.obj\"  # mine\n");
    let mut desk = Desk::new(ARM);
    std::fs::write(desk.path("arm.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    std::fs::write(desk.path("arm.toml"), &meshed).unwrap();
    std::fs::create_dir(desk.path("new")).unwrap();
    desk.studio.reload();
    assert!(desk.studio.save_skeleton_as(&desk.path("curl.toml")).is_err());
    desk.studio.save_skeleton_as(&desk.path("new/limb.toml")).unwrap();
    desk.studio.save_sequence_as(&desk.path("new/bend.toml")).unwrap();
    assert_eq!(desk.read("new/limb.toml"), meshed.replace("arm.obj", "../arm.obj"));
    assert_eq!(desk.read("new/bend.toml"), CURL.replace("'arm.toml'", "\"limb.toml\""));

    desk.studio.toggle_editing();
    desk.drag("biceps_l", 0, [0.21, 0.15, 0.05]);
    assert!(
        desk.skeleton() == meshed && desk.read("curl.toml") == CURL && desk.read("new/limb.toml").contains("0.05]")
    );
}

#[test]
fn a_take_stored_poses_and_a_what_if_outlive_a_crash_but_not_a_quit() {
    let mut desk = Desk::new(ARM);
    let folder = desk.path("unsaved");
    desk.studio.toggle_recording();
    desk.studio.advance(1.0 + 1e-9);
    desk.studio.toggle_recording();
    desk.studio.store_pose();
    desk.studio.weaken(desk.studio.model().muscle("triceps_l").unwrap(), 0.5);
    let mut running = Recovery::new(folder.clone());
    running.keep_up(&mut desk.studio);
    let start = std::time::Instant::now();
    while !folder.join("unsaved_1.toml").exists() {
        assert!(start.elapsed() < PATIENCE);
    }
    assert!(Recovery::new(folder.clone()).offer().is_none(), "the work of a studio that is running is not on offer");
    drop(running);

    let (mut next, mut recovery) = (Desk::new(ARM), Recovery::new(folder.clone()));
    assert_eq!(recovery.offer().unwrap()[..3], ["poses.toml", "take.toml", "what if: triceps_l at 50%"]);
    recovery.restore(&mut next.studio);
    next.studio.finish_jobs(PATIENCE);
    next.studio.playhead.seek(0.5);
    assert!((next.after(0.0, "biceps_l") - 0.25).abs() < 0.005 && next.studio.changes() == desk.studio.changes());
    assert!(next.studio.unsaved_work().is_some() && next.studio.project.sequences.len() == 3);
    recovery.keep_up(&mut next.studio);
    recovery.remove_own();
    assert_eq!(folder.read_dir().unwrap().count(), 0);
}

#[test]
fn a_cancelled_job_stops_at_its_next_step() {
    let (mut desk, (sender, steps)) = (Desk::new(ARM), std::sync::mpsc::sync_channel(0));
    desk.studio.start_saving(&desk.path("long"), move |progress| {
        (0..1000).try_for_each(|step| progress(step, 1000).map(|()| sender.send(step).unwrap()))
    });
    assert_eq!(steps.iter().nth(500), Some(500));
    assert!((0.5..0.502).contains(&desk.studio.jobs[0].progress()));
    desk.studio.jobs.clear();
    assert!(steps.iter().count() <= 1);
}

#[test]
fn an_export_has_the_skin_that_the_toolbar_shows() {
    let Desk { mut studio, .. } = Desk::new(ARM);
    for (chosen, exported) in [
        (None, Show::Muscles),
        (Some(Show::Skin), Show::Skin),
        (Some(Show::Xray), Show::Xray),
        (Some(Show::Bones), Show::Muscles),
    ] {
        studio.showing.choose(chosen);
        assert_eq!(studio.showing.for_export(studio.model()), exported);
    }
}
