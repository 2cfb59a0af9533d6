//! An engine: it declares a module of its own, and hands over all that it is made of.

pub use {config_core_declare, test_physics as physics};

/// The renderer.
#[derive(config_core_declare::Settings)]
#[settings(module = "engine.render")]
pub struct Render {
    /// Whether shadows are built in.
    #[setting(feature = "shadows")]
    pub shadows: bool,
    /// Whether draw calls are traced.
    #[setting(feature = "tracing")]
    pub tracing: bool,
    /// The side of a shadow map.
    #[setting(readonly, default = 1024, requires = "shadows")]
    pub shadow_size: u32,
}

/// The settings of the whole engine.
pub fn modules() -> config_core_declare::Modules {
    config_core_declare::Modules::new().with::<Render>().with::<physics::Physics>()
}
