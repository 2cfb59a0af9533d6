use config_core::{Config, Settings};

#[derive(Settings)]
#[settings(module = "view")]
struct View {
    #[setting(feature = "absent")]
    profiling: bool,
    zoom: f32,
}

fn main() {
    let config = Config::builder().module::<View>().load().unwrap();
    let view: ViewApi = config.api::<View>().unwrap();
    println!("{} {}", view.zoom.get(), View::PROFILING);
}
