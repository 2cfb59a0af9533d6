//! The console's interpreter.

use config_core::console::Console;
use config_core::{Config, UserData};

use crate::fixture::*;

#[derive(Default)]
pub struct State {
    pub gold: i64,
    speed: f32,
    title: String,
    god: bool,
}

pub fn console(config: &Config) -> Console<State> {
    let mut console = Console::new(config.clone());
    console.variable("gold", "Money.", |state: &mut State| &mut state.gold).unwrap();
    console.variable("speed", "", |state| &mut state.speed).unwrap();
    console.variable("title", "", |state| &mut state.title).unwrap();
    console.variable("god", "", |state| &mut state.god).unwrap().cheat();
    console.command("crash", "", |_, _| panic!("on purpose")).unwrap();
    let repeat = console.command("say TEXT [TIMES]", "Repeats.", |_, arguments| {
        Ok(arguments.get::<String>(0)?.repeat(arguments.optional::<u16>(1)?.unwrap_or(1).into()))
    });
    repeat.unwrap();
    console
}

/// Each line of `script` is a command, `→`, and a part of its answer.
#[track_caller]
fn check(config: &Config, script: &str) {
    let (mut console, mut state) = (console(config), State::default());
    for (line, expected) in script.trim().lines().map(|line| line.split_once('→').unwrap()) {
        let reply = console.run(&mut state, line);
        assert_has(&reply.text, expected.trim());
        assert_eq!(reply.is_error, expected.contains("error"), "{line}: {}", reply.text);
    }
}

#[test]
fn a_semicolon_outside_quotes_starts_another_command() {
    let script = r#"
        title = Bob's; gold = 2 → gold = 2
        title → "Bob's"
        title = "a\"; b"; gold = 3; # gold = 4; gold = 5 → gold = 3
        title → "a\"; b"
        gold = 6; gold = x; gold = 7 → error: 
        gold → gold = 6
        say = x → error: `say` is a command"#;
    check(&game().load().unwrap(), script);
}

#[test]
fn arithmetic_is_exact_or_an_error() {
    let script = "
        gold=10 → gold = 10
        gold*=1.1 → gold = 11
        gold *= 2.0 → gold = 22
        gold-=-2 → gold = 24
        gold /= 5 → error: the result is not a whole number
        gold /= 0.0 → error: division by zero
        gold *= 1e30 → error: the result overflows
        gold += 1 + 1 → error: `+=` takes one number
        gold = 9223372036854775806 → 806
        gold += 1 → 807
        gold += 1 → error: `gold`: expected a whole number
        speed = 1e300 → error
        speed += 0.1 → speed = 0.1
        audio.master_volume -= 0.1 → audio.master_volume = 0.7
        audio.master_volume = 0,5 → error: `audio.master_volume`: expected a number
        physics.gravity = NaN → error
        view.size.width /= 2 → view.size.width = 480
        title += 1 → error: `title` is not a number";
    check(&game().load().unwrap(), script);
}

#[test]
fn text_arguments_and_mistakes() {
    let script = r#"
        title = "a \"b\" = \u00e9\n" → title = "a \"b\" = é\n"
        title = 007 → title = "007"
        title = 'it\'s "x"' → title = "it's \"x\""
        title = "open → error: the quote is not closed
        say "a b" 2 → a ba b
        say a b → error: TIMES cannot be `b`
        say → error: usage: say TEXT [TIMES]
        crash → error: the command panicked: on purpose
        gold 5 → error: to change it, write `gold = VALUE`
        golt → error: unknown name `golt` (did you mean `gold`?)
        physics.gravty = 1 → error: unknown name `physics.gravty` (did you mean `physics.gravity`?)
        view.buffers = 3 → error: `view.buffers` is read once
        toggle view.profiling → error: `view.profiling` is decided when the game is compiled
        toggle god → error: `god` is a cheat
        physics.drag = 2 → error: `physics.drag` is a cheat
        cheats on → on
        toggle god → god = true"#;
    check(&game().load().unwrap(), script);
}

#[test]
fn changes_can_be_taken_back_and_never_reach_the_store() {
    let data = UserData::temporary().unwrap();
    let config = game().user_data(data.clone()).load().unwrap();
    config.set("physics.gravity", 3).unwrap();
    config.set_on_restart("view.anti_alias", false).unwrap();
    let script = r#"
        view.anti_alias → true  (default, after a restart false)
        physics.gravity = 4 → 4.0
        physics.gravity → 4.0  (default -9.8, from temporary)
        input.bindings.Space = null → is removed
        undo → {"Space":"jump"}
        gold = 7 → 7
        diff → physics.gravity = 4.0  (was 3.0)
        reset → physics.gravity = 3.0
        gold → gold = 0
        undo → gold = 7
        undo → gold = 0
        undo → physics.gravity = 3.0
        undo → error: there is nothing to undo
        player.name = Ada → "Ada""#;
    check(&config, script);
    assert_eq!(value(&game().user_data(data).load().unwrap(), "player.name"), "Pip");
}

#[test]
fn exec_stops_at_an_error_and_at_its_limits() {
    let folder = tempfile::tempdir().unwrap();
    let [good, endless] = ["good", "endless"].map(|name| folder.path().join(name));
    std::fs::write(&good, "\u{feff}# tune\r\ngold = 2\rnope\ngold = 3\r\n").unwrap();
    std::fs::write(&endless, format!("exec {endless:?}")).unwrap();
    let (mut console, mut state) = (console(&game().load().unwrap()), State::default());
    assert_has(console.run(&mut state, &format!("exec {good:?}")).text, "good:3: unknown name");
    assert_eq!(state.gold, 2);
    assert_has(console.run(&mut state, &format!("exec {endless:?}")).text, "limit of 8");
    assert_has(console.run(&mut state, "exec my file").text, "with spaces in quotes");
}

#[test]
fn an_idle_poll_allocates_nothing_even_while_watching() {
    let config = game().load().unwrap();
    let (mut console, mut state) =
        (console(&config), State { title: "x".into(), ..State::default() });
    console.listen("127.0.0.1:0").unwrap();
    ["watch physics", "watch title"].iter().for_each(|line| drop(console.run(&mut state, line)));
    assert_eq!(allocation_counter::measure(|| console.poll(&mut state)).count_total, 0);
    config.set("physics.gravity", 1).unwrap();
    config.set("net.port", 1).unwrap();
    state.title.clear();
    console.poll(&mut state);
    assert_eq!(console.notices(), ["changed: physics.gravity = 1.0", "changed: title = \"\""]);
    assert!(console.variable("help", "", |state| &mut state.gold).is_err());
}

#[test]
fn random_lines_never_panic_or_show_a_secret() {
    let words: Vec<_> = r#"gold speed title net.token net view.size .width view.passes .0 view.mode input.bindings. = = = += -= *= /= " ' \ \u é 1 -1 0 .5 1e400 99999999999999999999999999999999999999999 null { } [ toggle reset undo diff list find explain help watch"#.split(' ').chain([" "; 9]).collect();
    let (mut console, mut state) = (console(&game().load().unwrap()), State::default());
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..20_000 {
        let line: String =
            (0..random.usize(..6)).map(|_| words[random.usize(..words.len())]).collect();
        let text = console.run(&mut state, &line).text;
        assert!(!text.contains("panicked") && !text.contains("hunter1"), "{line}: {text}");
    }
}

#[test]
fn a_preset_is_tried_and_says_when_it_is_custom() {
    let config = crate::menu_fixture::launch(&UserData::temporary().unwrap());
    let _event = config.force("event", serde_json::json!({"v": {"near": 1}})).unwrap();
    let script = "
        v.quality = low → low
        v.grass → preset v.quality = low
        v.grass = 7 → 7
        v.quality → custom
        v.near = 2 → error: `v.near` is forced by `event`";
    check(&config, script);
}
