//! Each mistake gets its line, a message and a remedy.

use sinew::{Error, Model, Sequence};

use crate::harness::{ARM, Sandbox, TRICEPS, edited, model};

/// The one error in `error` is on `line`, and its message and remedy hold `words` between them.
#[track_caller]
fn assert_only(error: Error, line: usize, words: &str) {
    let errors: Vec<_> = error.diagnostics().iter().filter(|each| each.is_error()).collect();
    assert_eq!(errors.len(), 1, "{error}");
    assert_eq!(errors[0].location().unwrap().1, line, "{error}");
    assert!(!errors[0].help().is_empty());
    assert!(format!("{} {}", errors[0].message(), errors[0].help()).contains(words), "`{words}` is not in:\n{error}");
}

#[test]
fn a_mistake_in_a_skeleton_is_named_once_at_its_line() {
    for (from, to, line, words) in [
        ("max_contraction", "max_contration", 16, "did you mean `max_contraction`?"),
        ("[[muscle]]", "[[muscles]]", 12, "did you mean `muscle`?"),
        ("[[muscle]]", "[muscle]", 12, "[[muscle]] to start a muscle"),
        ("parent = \"upper_arm\"", "parent = \"uper_arm\"", 8, "did you mean `upper_arm`?"),
        ("bone = \"forearm\"", "bone = \"Forearm\"", 15, "did you mean `forearm`?"),
        ("\"hinge\"", "\"hing\"", 10, "did you mean `hinge`?"),
        ("start = [0, 0.30, 0]", "parent = \"forearm\"", 3, "cycle: upper_arm → forearm → upper_arm"),
        ("end = [0, -0.26, 0]", "end = [0, 0, 0]", 9, "no length"),
        ("end = [0, -0.26, 0]", "", 6, "has no `end`"),
        ("end = [0, -0.26, 0]", "end = [0, -0.26]", 9, "needs 3 numbers here, and has 2"),
        ("end = [0, -0.26, 0]", "end = [0, -0.26, 0, 1]", 9, "needs 3 numbers here, and has 4"),
        ("end = [0, -0.26, 0]", "end = \"down\"", 9, "cannot hold text"),
        ("end = [0, -0.26, 0]", "end = [0, nan, 0]", 9, "`nan`, which is not a finite number"),
        ("end = [0, -0.26, 0]", "end = [0, 1e300, 0]", 9, "too large"),
        ("[0, 145]", "[-inf, 145]", 10, "`-inf`, which is not a finite number"),
        ("[-1, 0, 0]", "[0, 0, 0]", 10, "`axis` is zero"),
        ("axis = [-1, 0, 0], ", "", 10, "has no `axis`"),
        ("[0, 145]", "[145, 0]", 10, "reversed"),
        ("[0, 145]", "[10, 145]", 10, "rest value of `elbow`, 0.0°, is outside its range"),
        ("[0, 145]", "{ x = [0, 145] }", 10, "one coordinate"),
        ("\"hinge\"", "\"ball\"", 10, "`axis` belongs to a hinge"),
        ("[0, 145]", "[0, 145], follows = { coordinate = 'elbow' }", 10, "cannot follow"),
        ("= 0.2\nkey", "= 1.2\nkey", 16, "between 0 and 1"),
        ("along = 0.1", "along = -0.1", 14, "between 0 and 1"),
        ("along = 0.1", "at = [0, 0, 0]", 14, "placed in two ways"),
        ("bone = \"forearm\"", "bone = \"upper_arm\"", 15, "crosses no joint"),
        ("0.01] }", "0.01], length = 2 }", 15, "no room for a belly"),
        ("key = \"Q\"", "key = \"Space\"", 17, "not a letter or a digit"),
        ("key = \"Q\"", "strength = 0", 17, "above 0"),
        ("key = \"Q\"", "mirror = true", 17, "`_l` or `_r`"),
        ("key = \"Q\"", "mirror_key = 'W'", 17, "add `mirror = true`"),
        ("key = \"Q\"", "moves = ['elbo']", 17, "did you mean `elbow`?"),
        ("key = \"Q\"", "color = 'reddish'", 17, "not a colour"),
        ("key = \"Q\"", "key = Q", 17, "not valid TOML"),
        ("key = ", "key\u{a0}= ", 17, "no-break space"),
        ("[[bone]]", "format = 2\nnew_thing = 1\n[[bone]]", 1, "format 2"),
    ] {
        assert_only(Model::from_toml(&edited(ARM, from, to)).unwrap_err(), line, words);
    }
}

#[test]
fn a_clash_names_the_line_of_the_other_party() {
    for (added, line, words) in [
        (format!("{TRICEPS}key = 'q'"), 23, "`Q` is bound twice: `biceps` has it on line 17"),
        (TRICEPS.replace("triceps", "biceps"), 20, "`biceps` is already defined on line 13"),
        ("[[bone]]\nname = 'forearm'\nend = [1, 0, 0]".to_owned(), 19, "`forearm` is already defined on line 7"),
        (
            "[[bone]]\nname = 'elbow'\nend = [1, 0, 0]\njoint = { type = 'slide', axis = [1, 0, 0] }".to_owned(),
            19,
            "coordinate `elbow` is already",
        ),
        (
            format!("{TRICEPS}[[group]]\nname = 'biceps'\nmuscles = ['triceps']"),
            24,
            "muscle `biceps` is already defined",
        ),
        (
            "[[bone]]\nname = 'a_l'\nend = [1, 0, 0]\nmirror = true\njoint = { name = 'j', type = 'ball' }".to_owned(),
            22,
            "end the joint's name in `_l`",
        ),
        ("[[group]]\nname = 'g'\nmuscles = ['g']".to_owned(), 19, "cycle"),
        (
            "[[group]]\nname = 'g'\nmuscles = ['biceps']\nweights = [1, 1]".to_owned(),
            21,
            "`weights` lists 2, and `muscles` lists 1",
        ),
    ] {
        assert_only(Model::from_toml(&format!("{ARM}{added}")).unwrap_err(), line, words);
    }
}

#[test]
fn a_mistake_in_a_sequence_is_named_once_at_its_line() {
    for (text, line, words) in [
        ("[[step]]\ncontract = ['bicep']", 2, "did you mean `biceps`?"),
        ("[[step]]\ncontract = 'biceps'\namount = 1.5", 3, "between 0 and 1"),
        ("[[step]]\ncontract = 'biceps'\nover = -1", 3, "0 or more"),
        ("[[step]]\ncontract = 'biceps'\nease = 'linaer'", 3, "did you mean `linear`?"),
        ("[[step]]\nrelease = 'biceps'\namount = 0.5", 3, "has no `amount`"),
        ("[[step]]\ncontract = 'biceps'\nphase = 0.5", 3, "add `loop = true`"),
        ("\n[[step]]\nat = 1", 2, "does nothing"),
        ("[[track]]\nmuscle = 'biceps'\nkeys = [[1, 0],\n[0.5, 1]]", 4, "out of order"),
        ("[[track]]\nmuscle = 'biceps'\nkeys = [[0, 0],\n[1, 2]]", 4, "between 0 and 1"),
        ("[[track]]\nmuscle = 'biceps'\nkeys = []", 3, "no keys"),
        ("[[track]]\nkeys = [[0, 0]]", 1, "either a `muscle` or a `coordinate`"),
        ("[[track]]\ncoordinate = 'elbow.x'\nkeys = [[0, 0]]", 2, "did you mean `elbow`?"),
        ("duration = 0", 1, "above 0"),
        ("duration = 1\nrepeat = [{ from = 0, to = 2, times = 2 }]", 2, "not a stretch"),
        ("ground = { feet = ['forearm'] }", 1, "type = \"free\""),
        (ARM, 1, "is a skeleton, where a sequence is needed"),
    ] {
        assert_only(Sequence::from_toml(text, &model(ARM)).unwrap_err(), line, words);
    }
}

#[test]
fn a_place_with_nothing_to_show_is_named_with_no_excerpt() {
    for (name, text, place) in
        [("none.toml", "", "--> none.toml\n"), ("cut.bvh", "HIERARCHY\nROOT a\n{\n\n\n", "--> cut.bvh:5:1\n")]
    {
        let outcome = Sandbox::new().write(name, text).run(&format!("check {name}"));
        assert!(!outcome.stderr.contains('^'), "{}", outcome.stderr);
        outcome.failed(1, place);
    }
}

#[test]
fn an_empty_file_says_how_to_start() {
    for text in ["", "# nothing yet\n", "\u{feff}"] {
        assert_only(Model::from_toml(text).unwrap_err(), 1, "this file is empty");
    }
}

#[test]
fn mistakes_are_reported_together_in_the_order_of_the_file() {
    let text = [
        ("start =", "strat ="),
        ("[-1, 0, 0]", "[0, 0, 0]"),
        ("along = 0.1", "along = nan"),
        ("\"forearm\", along", "\"fore\", along"),
        ("\"Q\"", "\"?\""),
    ]
    .iter()
    .fold(ARM.to_owned(), |text, (from, to)| edited(&text, from, to));
    let error = Model::from_toml(&text).unwrap_err();
    assert_eq!(
        error.diagnostics().iter().map(|each| each.location().unwrap().1).collect::<Vec<_>>(),
        [3, 10, 14, 15, 17]
    );
}

#[test]
fn the_command_shows_the_file_the_line_and_the_source() {
    let sandbox = Sandbox::new();
    sandbox.write("rigs/arm.toml", edited(ARM, "\"Q\"", "\"é\"")).write("utf16.toml", b"\xff\xfe[\0");
    let outcome = sandbox.run("check rigs/arm.toml");
    assert!(
        outcome.stderr.contains("17 | key = \"é\"") && outcome.stderr.contains("help: use one of A to Z"),
        "{}",
        outcome.stderr
    );
    outcome.failed(1, "rigs/arm.toml:17:7");
    sandbox.run("check utf16.toml").failed(1, "not UTF-8");
    sandbox.run("check missing.toml").failed(1, "cannot read missing.toml");
    sandbox.run("check rigs").failed(1, "cannot read rigs");
}

#[test]
fn no_prefix_of_a_file_makes_the_loader_panic() {
    let text = format!("# 上腕 é\n{ARM}");
    let ends = (0..text.len()).filter(|&end| text.is_char_boundary(end));
    let shown: Vec<String> = ends.filter_map(|end| Some(Model::from_toml(&text[..end]).err()?.to_string())).collect();
    assert!(shown.len() > 300 && shown.iter().all(|error| error.contains("help: ")));
}
