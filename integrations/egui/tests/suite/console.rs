//! The console's widget.

use config_core::Config;
use config_core::console::Console;
use config_core_egui::ConsolePanel;
use egui::{Event, Key};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

#[test]
fn it_completes_runs_recalls_and_scrolls() {
    let config = Config::builder().modules(crate::settings::modules()).load().unwrap();
    let mut console = Console::for_player(config.clone());
    let show =
        |ui: &mut egui::Ui, panel: &mut ConsolePanel| _ = panel.show(ui, &mut console, &mut ());
    let mut screen = Harness::builder().build_ui_state(show, ConsolePanel::default());
    screen.get_by_label("Console").focus();
    screen.run_steps(3);
    let mut enter = |text: &str, key: Key| {
        screen.event(Event::Text(text.into()));
        screen.run_steps(2);
        screen.key_press(key);
        screen.run_steps(4);
        let is_last_in_view = screen.query_by_label_contains("share_crash_reports").is_some();
        (screen.state().prompt.line.clone(), is_last_in_view)
    };
    assert_eq!(enter("audio.spea", Key::Tab).0, "audio.speakers");
    assert_eq!(enter(" = he", Key::Tab).0, "audio.speakers = Headphones");
    enter("", Key::Enter);
    assert_eq!(config.get::<String>("audio.speakers").unwrap(), "Headphones");
    assert_eq!(enter("list", Key::Enter), (String::new(), true));
    assert_eq!(enter("", Key::PageUp), (String::new(), false));
    assert_eq!(enter("", Key::ArrowUp).0, "list");
}
