//! The settings of a large 3D game. Its types, and those of glam, winit and Bevy, have only serde's traits.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use bevy_color::Color;
use config_core::{Modules, Settings};
use glam::{UVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

pub fn modules() -> Modules {
    let modules = Modules::new().with::<Display>().with::<Graphics>().with::<Audio>();
    modules.with::<Controls>().with::<Interface>().with::<Network>()
}

macro_rules! value_types {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

value_types! {
    pub enum WindowMode { Windowed { size: UVec2, resizable: bool }, Borderless, Exclusive { refresh_rate: u16 } }
    pub enum FrameCap { Unlimited, MatchMonitor, Limited(u16) }
    pub enum PresentMode { Immediate, Vsync, Buffered { images: u8 } }
    pub enum Detail { Low, Medium, High, Ultra }
    pub enum AntiAliasing { Off, Fxaa, Msaa { samples: u8 }, Temporal { sharpness: f32 } }
    pub enum Speakers { Headphones, Stereo, Surround }
    pub enum Corner { TopLeft, TopRight, BottomLeft, BottomRight }
    pub enum GamepadButton { South, East, West, North, LeftTrigger, RightTrigger, Start }
    pub enum Input { Key(KeyCode), Mouse(MouseButton), Gamepad(GamepadButton) }
    #[derive(Eq, PartialOrd, Ord)]
    pub enum Action { Forward, Back, Left, Right, Jump, Crouch, Attack, Block, Interact, Map }
    pub struct Server { pub name: String, pub address: SocketAddr, pub is_favorite: bool }
}

#[derive(Settings)]
#[settings(module = "display", read_write, persist(device))]
pub struct Display {
    /// A window, or all of the monitor.
    #[setting(confirm, default = WindowMode::Windowed { size: UVec2::new(1280, 720), resizable: true })]
    window_mode: WindowMode,
    /// The monitor that the game is on.
    #[setting(confirm)]
    monitor: Option<String>,
    /// The most frames to draw in a second.
    #[setting(default = FrameCap::Limited(144), unit = "fps")]
    frame_cap: FrameCap,
    #[setting(default = FrameCap::Limited(30), unit = "fps")]
    background_frame_cap: FrameCap,
    /// When a finished frame goes to the monitor.
    #[setting(default = PresentMode::Vsync)]
    present_mode: PresentMode,
    #[setting(default = 90, range = 60..=120, unit = "°")]
    field_of_view: u8,
    #[setting(default = 1.0, range = 0.5..=2.0, step = 0.05)]
    brightness: f32,
    #[setting(default = 2.2, range = 1.6..=2.8, step = 0.1)]
    gamma: f32,
    #[setting(readonly)]
    high_dynamic_range: bool,
    #[setting(default = true)]
    confine_cursor: bool,
}

#[derive(Settings)]
#[settings(module = "graphics", read_write, persist(device))]
pub struct Graphics {
    /// How far the land is drawn. A server may allow less.
    #[setting(default = 20, range = 2..=64, unit = "chunks")]
    view_distance: u32,
    #[setting(default = 100, range = 25..=200, step = 5, unit = "%")]
    render_scale: u8,
    #[setting(default = AntiAliasing::Msaa { samples: 4 })]
    anti_aliasing: AntiAliasing,
    #[setting(readonly, default = Detail::High)]
    textures: Detail,
    #[setting(default = Detail::High)]
    shadows: Detail,
    #[setting(default = Detail::Medium)]
    clouds: Detail,
    #[setting(default = Detail::Medium)]
    water: Detail,
    #[setting(default = Detail::High)]
    particles: Detail,
    #[setting(default = Some(Detail::Low))]
    reflections: Option<Detail>,
    #[setting(default = 8, range = 1..=16)]
    anisotropy: u8,
    #[setting(default = 0.3, range = 0.0..=1.0)]
    bloom: f32,
    #[setting(default = true)]
    ambient_occlusion: bool,
    motion_blur: bool,
    depth_of_field: bool,
    #[setting(control = "color", default = Color::srgb(0.6, 0.7, 0.8))]
    fog_color: Color,
    #[setting(default = "screenshots")]
    screenshot_folder: PathBuf,
}

#[derive(Settings)]
#[settings(module = "audio", read_write, persist)]
pub struct Audio {
    #[setting(persist(device))]
    output_device: Option<String>,
    #[setting(persist(device))]
    microphone: Option<String>,
    #[setting(default = Speakers::Stereo)]
    speakers: Speakers,
    #[setting(default = 0.8, range = 0.0..=1.0)]
    master_volume: f32,
    #[setting(default = 0.6, range = 0.0..=1.0)]
    music_volume: f32,
    #[setting(default = 1.0, range = 0.0..=1.0)]
    effect_volume: f32,
    #[setting(default = 1.0, range = 0.0..=1.0)]
    voice_volume: f32,
    #[setting(default = 0.7, range = 0.0..=1.0)]
    ambience_volume: f32,
    #[setting(default = Duration::from_secs(90))]
    pause_between_songs: Duration,
    #[setting(readonly, default = 64, range = 8..=256)]
    channels: u16,
    #[setting(default = true)]
    mute_in_background: bool,
    subtitles: bool,
}

#[derive(Settings)]
#[settings(module = "controls", read_write, persist)]
pub struct Controls {
    /// Two inputs for each action.
    #[setting(merge, control = "binding", default = bindings())]
    bindings: BTreeMap<Action, [Option<Input>; 2]>,
    /// Opens the microphone while it is held.
    #[setting(control = "binding", default = Some(Input::Key(KeyCode::KeyV)))]
    push_to_talk: Option<Input>,
    /// Across, and up and down.
    #[setting(default = Vec2::ONE)]
    mouse_speed: Vec2,
    invert_mouse: bool,
    #[setting(default = true)]
    raw_mouse: bool,
    #[setting(default = 0.15, range = 0.0..=0.5)]
    stick_dead_zone: f32,
    #[setting(default = 1.0, range = 0.1..=4.0)]
    stick_speed: f32,
    invert_stick: bool,
    #[setting(default = 0.5, range = 0.0..=1.0)]
    rumble: f32,
    toggle_crouch: bool,
    toggle_sprint: bool,
    #[setting(default = Duration::from_millis(250))]
    double_tap_time: Duration,
    #[setting(default = Vec3::new(0.5, 1.6, -3.0), unit = "m")]
    camera_offset: Vec3,
    #[setting(default = true)]
    camera_shake: bool,
}

#[derive(Settings)]
#[settings(module = "interface", read_write, persist)]
pub struct Interface {
    #[setting(readonly, default = "en")]
    language: String,
    #[setting(default = 1.0, range = 0.5..=2.0, step = 0.25)]
    scale: f32,
    #[setting(control = "color", default = Color::WHITE)]
    crosshair_color: Color,
    #[setting(control = "color", default = Color::srgb(0.2, 0.8, 0.3))]
    friend_color: Color,
    #[setting(control = "color", default = Color::srgb(0.9, 0.2, 0.2))]
    enemy_color: Color,
    #[setting(control = "color", default = [0, 0, 0, 160])]
    chat_background: [u8; 4],
    #[setting(default = 12, range = 4..=40)]
    chat_lines: u8,
    #[setting(default = Some(Duration::from_secs(10)))]
    chat_fades_after: Option<Duration>,
    chat_timestamps: bool,
    #[setting(default = Some(Corner::TopRight))]
    minimap: Option<Corner>,
    #[setting(default = 1.0, range = 0.25..=4.0)]
    minimap_zoom: f32,
    rotate_minimap: bool,
    #[setting(default = true)]
    damage_numbers: bool,
    #[setting(default = true)]
    health_bars: bool,
    #[setting(default = true)]
    hints: bool,
    show_frame_rate: bool,
}

#[derive(Settings)]
#[settings(module = "network", read_write, persist)]
pub struct Network {
    #[setting(default = "Wanderer")]
    player_name: String,
    /// Those in the list at the start.
    #[setting(default = vec![Server { name: "Home".into(), address: ([127, 0, 0, 1], 14004).into(), is_favorite: true }])]
    servers: Vec<Server>,
    /// Their chat is hidden.
    muted_players: Vec<String>,
    /// What `/name` in the chat stands for.
    #[setting(merge)]
    chat_shortcuts: BTreeMap<String, String>,
    #[setting(default = Duration::from_secs(20))]
    timeout: Duration,
    #[setting(default = Duration::from_millis(100))]
    interpolation: Duration,
    #[setting(range = 64..=100_000, unit = "kB/s")]
    bandwidth_cap: Option<u32>,
    #[setting(readonly, default = 14004)]
    host_port: u16,
    #[setting(default = true)]
    reconnect: bool,
    #[setting(default = true)]
    compress_terrain: bool,
    show_ping: bool,
    share_crash_reports: bool,
}

fn bindings() -> BTreeMap<Action, [Option<Input>; 2]> {
    use Input::{Gamepad, Key, Mouse};
    BTreeMap::from([
        (Action::Forward, [Some(Key(KeyCode::KeyW)), Some(Key(KeyCode::ArrowUp))]),
        (Action::Back, [Some(Key(KeyCode::KeyS)), Some(Key(KeyCode::ArrowDown))]),
        (Action::Left, [Some(Key(KeyCode::KeyA)), None]),
        (Action::Right, [Some(Key(KeyCode::KeyD)), None]),
        (Action::Jump, [Some(Key(KeyCode::Space)), Some(Gamepad(GamepadButton::South))]),
        (Action::Crouch, [Some(Key(KeyCode::ShiftLeft)), Some(Gamepad(GamepadButton::East))]),
        (
            Action::Attack,
            [Some(Mouse(MouseButton::Left)), Some(Gamepad(GamepadButton::RightTrigger))],
        ),
        (
            Action::Block,
            [Some(Mouse(MouseButton::Right)), Some(Gamepad(GamepadButton::LeftTrigger))],
        ),
        (Action::Interact, [Some(Key(KeyCode::KeyE)), Some(Gamepad(GamepadButton::West))]),
        (Action::Map, [Some(Key(KeyCode::KeyM)), None]),
    ])
}
